#include "harness/symbolic/decoder.h"

namespace assay::symbolic {
namespace {

// The mask is the last operand.
void start_collective(Decoder& d) {
  d.op.kind = Op::Kind::collective;
  d.op.has_mask = d.take("sync");
  d.op.has_mask ? d.read(d.operand(d.operand_count() - 1), 32) : d.read_number(0, 32);
}

bool takes_part(const Collective& all, unsigned lane) { return (all.lanes >> lane & 1) != 0; }

Value offered_by(const Collective& all, const Value& lane) {
  terms::Graph& graph = *all.graph;
  if (lane.is_known()) {
    return takes_part(all, lane.number()) ? all.in[lane.number()][0]
                                          : Value(graph, graph.unknown(32));
  }
  std::array<terms::Term, kLanes> offers{};
  for (unsigned other = 0; other < kLanes; ++other)
    offers[other] = offered_by(all, {5, other}).in(graph);
  return {graph, graph.read(graph.table(offers), lane.term())};
}

void decode_shfl(Decoder& d) {
  enum Direction : std::uint8_t { up, down, butterfly, indexed };
  start_collective(d);
  const unsigned direction = d.choose({"up", "down", "bfly", "idx"});
  d.require(d.take("b32"));
  const bool is_pair = d.write_with_predicate(32);
  for (const std::size_t index : {1, 2, 3}) d.read(d.operand(index), 32);
  d.op.collective_meaning = [=](const Collective& all, unsigned lane) {
    const auto field = [&](unsigned operand, unsigned low) {
      return resize(slice(all.in[lane][operand], low, 5), 7);
    };
    const Value own(7, lane), b = field(1, 0), clamp = field(2, 0), segment = field(2, 8);
    const Value first = own & segment, limit = first | (clamp & ~segment);
    const Value wanted = direction == up          ? own - b
                         : direction == down      ? own + b
                         : direction == butterfly ? own ^ b
                                                  : first | (b & ~segment);
    const Value in_range = ~(direction == up ? less(wanted, limit, true) : less(limit, wanted));
    const Value value = offered_by(all, slice(select(in_range, wanted, own), 0, 5));
    return is_pair ? concat(in_range, value) : value;
  };
}

template <class Question>
Value ballot_of(const Collective& all, Question question) {
  Value votes;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    votes = concat(takes_part(all, lane) ? question(all.in[lane][0]) : Value(1, 0), votes);
  return votes;
}

void decode_vote(Decoder& d) {
  enum Question : std::uint8_t { every, any, uniform, ballot };
  start_collective(d);
  const unsigned question = d.choose({"all", "any", "uni", "ballot"});
  d.write(d.operand(0), bits_of(d.take_type()));
  d.read(d.operand(1), 1);
  d.op.collective_meaning = [=](const Collective& all, unsigned /*lane*/) {
    const Value votes = ballot_of(all, [](const Value& vote) { return vote; });
    if (question == ballot) return votes;
    if (question == any) return ~is_zero(votes);
    const Value all_agree = equal(votes, votes.like(all.lanes));
    return question == every ? all_agree : all_agree | is_zero(votes);
  };
}

void decode_activemask(Decoder& d) {
  start_collective(d);
  d.write(d.operand(0), bits_of(d.take_type()));
  d.op.collective_meaning = [](const Collective& all, unsigned /*lane*/) {
    return Value(32, all.lanes);
  };
}

void decode_match(Decoder& d) {
  start_collective(d);
  const bool needs_all = d.choose({"any", "all"}) == 1, is_pair = d.write_with_predicate(32);
  d.read(d.operand(1), bits_of(d.take_integer_type()));
  d.op.collective_meaning = [=](const Collective& all, unsigned lane) {
    const Value alike =
        ballot_of(all, [&](const Value& other) { return equal(other, all.in[lane][0]); });
    if (!needs_all) return alike;
    const Value lanes = alike.like(all.lanes), all_agree = equal(alike, lanes);
    const Value mask = select(all_agree, lanes, lanes.like(0));
    return is_pair ? concat(all_agree, mask) : mask;
  };
}

void decode_redux(Decoder& d) {
  enum Reduction : std::uint8_t { sum, least, most, bit_and, bit_or, bit_xor };
  start_collective(d);
  const unsigned reduction = d.choose({"add", "min", "max", "and", "or", "xor"});
  const bool is_signed = d.take_integer_type().is_signed();
  d.write(d.operand(0), 32);
  d.read(d.operand(1), 32);
  d.op.collective_meaning = [=](const Collective& all, unsigned /*lane*/) {
    Value total;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      if (!takes_part(all, lane)) continue;
      const Value& next = all.in[lane][0];
      total = !total.is_set()        ? next
              : reduction == sum     ? total + next
              : reduction == least   ? minimum(total, next, is_signed)
              : reduction == most    ? maximum(total, next, is_signed)
              : reduction == bit_and ? total & next
              : reduction == bit_or  ? total | next
                                     : total ^ next;
    }
    return total;
  };
}

}  // namespace

void add_warp(InstructionSet& set) {
  set.insert({{"shfl", decode_shfl},
              {"vote", decode_vote},
              {"activemask", decode_activemask},
              {"match", decode_match},
              {"redux", decode_redux}});
}

}  // namespace assay::symbolic
