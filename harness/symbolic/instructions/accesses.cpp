#include "harness/symbolic/decoder.h"

namespace assay::symbolic {
namespace {

// No access may conflict with another, so scopes, orders and caches change nothing.
void take_memory_modifiers(Decoder& d) {
  using enum ptx::Space;
  constexpr std::array kSpaces = {global, shared, shared, local, constant, param, param, param};
  const std::optional<unsigned> space =
      d.take_one_of({"global", "shared", "shared::cta", "local", "const", "param", "param::func",
                     "param::entry"});
  d.op.space = space ? kSpaces[*space] : generic;
  d.op.may_poll =
      d.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel"}).has_value();
  d.take("weak");
  d.take_one_of({"cta", "cluster", "gpu", "sys"});
  d.take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.drop_starting_with("L1::");
  d.drop_starting_with("L2::");
}

std::vector<ptx::Operand> elements_of(Decoder& d, const ptx::Operand& given) {
  const std::optional<unsigned> vector = d.take_one_of({"v2", "v4"});
  std::vector<ptx::Operand> elements =
      given.kind == ptx::Operand::Kind::vector ? given.elements : std::vector{given};
  d.require(elements.size() == (vector ? 2U << *vector : 1));
  return elements;
}

template <bool IsUniform>
void decode_load(Decoder& d) {
  d.op.kind = Op::Kind::load;
  take_memory_modifiers(d);
  d.op.is_read_only = IsUniform || d.take("nc");
  const ptx::Type type = d.take_type();
  for (const ptx::Operand& element : elements_of(d, d.operand(0)))
    d.write(element, 8 * type.bytes, type.is_signed());
  d.read_address(1);
}

void decode_store(Decoder& d) {
  d.op.kind = Op::Kind::store;
  take_memory_modifiers(d);
  const ptx::Type type = d.take_type();
  d.read_address(0);
  for (const ptx::Operand& element : elements_of(d, d.operand(1))) d.read(element, 8 * type.bytes);
}

enum class Update : std::uint8_t { add, bit_and, bit_or, bit_xor, min, max, inc, dec, exch, cas };

Value updated(Update update, bool is_signed, Operands in) {
  const Value &old = in[0], &b = in[1];
  switch (update) {
    case Update::add:
      return old + b;
    case Update::bit_and:
      return old & b;
    case Update::bit_or:
      return old | b;
    case Update::bit_xor:
      return old ^ b;
    case Update::min:
      return minimum(old, b, is_signed);
    case Update::max:
      return maximum(old, b, is_signed);
    case Update::inc: {
      const Value next = old + old.like(1);
      return select(less(old, b), next, old.like(0));
    }
    case Update::dec: {
      const Value next = old - old.like(1);
      return select(less(next, b), next, b);
    }
    case Update::exch:
      return b;
    default:
      return select(equal(old, b), in[2], old);
  }
}

template <bool HasResult>
void decode_atomic(Decoder& d) {
  d.op.kind = Op::Kind::atomic;
  take_memory_modifiers(d);
  const auto update = static_cast<Update>(
      d.choose({"add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"}));
  const ptx::Type type = d.take_integer_type();
  const unsigned bits = bits_of(type), address = HasResult ? 1 : 0;
  if (HasResult) d.write(d.operand(0), bits);
  d.read_address(address);
  d.read(d.operand(address + 1), bits);
  if (update == Update::cas) d.read(d.operand(address + 2), bits);
  d.op.meaning = [=](Operands in) { return updated(update, type.is_signed(), in); };
  d.op.may_poll = HasResult;
  if (update > Update::max) return;
  const bool has_order = update >= Update::min && type.is_signed();
  d.op.reduction = bits << 4 | static_cast<unsigned>(update) << 1 | (has_order ? 1 : 0);
}

void decode_tex(Decoder& d) {
  d.op.kind = Op::Kind::texture;
  d.op.is_read_only = true;
  d.require(d.take("1d") && d.take_integer_type().bytes == 4 && d.take("s32"));
  for (const ptx::Operand& element : elements_of(d, d.operand(0))) d.write(element, 32);
  const std::vector<ptx::Operand>& address = d.operand(1).elements;
  d.require(d.operand_count() == 2 && address.size() == 2);
  d.read(address[0], 64);
  d.read(address[1].elements.empty() ? address[1] : address[1].elements[0], 32);
}

void decode_without_effect(Decoder& d) { d.drop_starting_with(""); }

}  // namespace

void add_accesses(InstructionSet& set) {
  set.insert({{"ld", decode_load<false>},
              {"ldu", decode_load<true>},
              {"st", decode_store},
              {"atom", decode_atomic<true>},
              {"red", decode_atomic<false>},
              {"tex", decode_tex}});
  for (const std::string_view name : {"membar", "fence", "prefetch", "prefetchu", "nanosleep"})
    set[name] = decode_without_effect;
}

}  // namespace assay::symbolic
