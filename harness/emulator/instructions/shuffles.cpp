#include "harness/emulator/instructions/families.h"
#include "harness/emulator/run/collectives.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace shuffles {
namespace {

enum Direction : u8 { up, down, butterfly, indexed };

struct Source {
  u32 lane;
  u32 in_range;
};

// `bounds` holds the mask of the segment in bits 8 to 12, and the clamp in the lowest five.
[[gnu::always_inline]] inline Source source_of(u32 direction, u32 lane, u32 b, u32 bounds) {
  const u32 segment = bounds >> 8 & 31;
  const auto limit = static_cast<s32>((lane & segment) | (bounds & 31 & ~segment));
  b &= 31;
  const auto wanted =
      static_cast<s32>(direction == up          ? lane - b
                       : direction == down      ? lane + b
                       : direction == butterfly ? lane ^ b
                                                : (lane & segment) | (b & ~segment));
  const u32 in_range = direction == up ? wanted >= limit : wanted <= limit;
  return {in_range != 0 ? static_cast<u32>(wanted) : lane, in_range};
}

void shuffle(WarpCollective& collective) {
  for (const unsigned lane : EachLane(collective.lanes)) {
    const Value& b = collective.in[1][lane];
    const Value& bounds = collective.in[2][lane];
    const Source source =
        source_of(collective.mode, lane, static_cast<u32>(b.bits), static_cast<u32>(bounds.bits));
    const bool is_unsure = ((b.undefined & 31) | (bounds.undefined & 0x1f1f)) != 0;
    const Origin doubt = b.undefined != 0 ? b.origin : bounds.origin;
    Value& out = collective.out[0][lane];
    out = has_lane(collective.lanes, source.lane)
              ? collective.in[0][source.lane]
              : Value{collective.poison, low_bits(32), collective.absent};
    if (is_unsure) out = {out.bits, low_bits(32), doubt};
    collective.out[1][lane] = {source.in_range, is_unsure, doubt};
  }
}

template <u32 Way>
[[gnu::always_inline]] inline void find_sources(const Row* __restrict b,
                                                const Row* __restrict bounds, Row* __restrict out) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const Source source = source_of(Way, lane, (*b)[lane], (*bounds)[lane]);
    out[0][lane] = source.lane;
    out[1][lane] = source.in_range;
  }
}

const std::array kFindSources = {
    Clones<find_sources<up>>::up_to_avx2(), Clones<find_sources<down>>::up_to_avx2(),
    Clones<find_sources<butterfly>>::up_to_avx2(), Clones<find_sources<indexed>>::up_to_avx2()};

// The usual case, in which the lanes are together and read defined values from one another.
void run_shuffle(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  const RowFile& registers = warp.registers;
  const LaneMask tainted = registers.tainted(op.in[0].row) | registers.tainted(op.in[1].row) |
                           registers.tainted(op.in[2].row);
  Row groups;
  if ((tainted & warp.lanes) != 0 || !find_groups(warp, op, groups)) return meet(warp, op);
  std::array<Row, 2> results;
  kFindSources[op.mode](registers.rows() + op.in[1].row, registers.rows() + op.in[2].row,
                        results.data());
  const Row& values = registers.rows()[op.in[0].row];
  if (warp.lanes != kAllLanes || groups[0] != kAllLanes) {
    for (const unsigned lane : EachLane(warp.lanes)) {
      if (!has_lane(groups[lane], results[0][lane])) return meet(warp, op);
    }
  }
  for (u32& source : results[0]) source = values[source];
  announce_collectives(warp, op, groups);
  for (std::size_t i = 0; i < op.out.size(); ++i) {
    warp.write_row(op.out[i].row, results[i]);
    warp.registers.tainted()[op.out[i].row] &= ~warp.lanes;
  }
}

bool decode_shfl(Decoder& d) {
  const auto direction = d.take_one_of({"up", "down", "bfly", "idx"});
  if (!direction || !d.take("b32")) return false;
  const ptx::Operand& out = d.operand(0);
  const Outputs outputs =
      out.kind == ptx::Operand::Kind::pair
          ? Outputs{d.destination(out.elements[0], 32), d.destination(out.elements[1], 1)}
          : Outputs{d.destination(out, 32)};
  Op op = collective_op(shuffle, outputs, {d.source(1, 32), d.source(2, 32), d.source(3, 32)},
                        d.take("sync") ? d.source(4, 32) : Reg{}, *direction);
  op.run = run_shuffle;
  op.ignores_mask_in_lockstep = true;
  d.emit(op);
  return true;
}

enum Question : u8 { all, any, uniform, ballot };

void vote(WarpCollective& collective) {
  LaneMask yes = 0, unsure = 0;
  Origin origin = 0;
  for (const unsigned lane : EachLane(collective.lanes)) {
    const Value& predicate = collective.in[0][lane];
    if (predicate.bits != 0) yes |= lane_bit(lane);
    if (predicate.undefined == 0) continue;
    unsure |= lane_bit(lane);
    origin = predicate.origin;
  }
  const bool surely_some = (yes & ~unsure) != 0;
  const bool surely_not_all = (collective.lanes & ~yes & ~unsure) != 0;
  const std::array<Value, 4> answers = {
      {{yes == collective.lanes, unsure != 0 && !surely_not_all, origin},
       {yes != 0, unsure != 0 && !surely_some, origin},
       {yes == 0 || yes == collective.lanes, unsure != 0 && !(surely_some && surely_not_all),
        origin},
       {yes, unsure, origin}}};
  collective.out[0].fill(answers[collective.mode]);
}

// The usual case, in which the lanes are together and their predicates defined.
void run_vote(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  Row groups;
  if ((warp.registers.tainted(op.in[0].row) & warp.lanes) != 0 || !find_groups(warp, op, groups) ||
      groups[first_lane(warp.lanes)] != warp.lanes)
    return meet(warp, op);
  announce_collectives(warp, op, groups);
  const LaneMask yes = true_lanes(warp.registers.rows()[op.in[0].row]) & warp.lanes;
  const std::array<u32, 4> answers = {yes == warp.lanes, yes != 0, yes == 0 || yes == warp.lanes,
                                      yes};
  warp.registers.fill(op.out[0], warp.lanes, answers[op.mode]);
}

bool decode_vote(Decoder& d) {
  const auto question = d.take_one_of({"all", "any", "uni", "ballot"});
  if (!question || !d.take(question == ballot ? "b32" : "pred")) return false;
  Op op = collective_op(vote, {d.destination(0)}, {d.source(1, 1)},
                        d.take("sync") ? d.source(2, 32) : Reg{}, *question);
  op.run = run_vote;
  d.emit(op);
  return true;
}

}  // namespace
}  // namespace shuffles

void add_warp_family(InstructionSet& set) {
  set.add("shfl", shuffles::decode_shfl);
  set.add("vote", shuffles::decode_vote);
}

}  // namespace assay::emulator
