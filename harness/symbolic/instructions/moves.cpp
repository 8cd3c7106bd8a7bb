// Moves, conversions between integers, comparisons and selections.
#include "harness/symbolic/decoder.h"

namespace assay::symbolic {
namespace {

void decode_mov(Decoder& d) {
  const unsigned bits = bits_of(d.take_type());
  const auto pieces_of = [&](const ptx::Operand& whole) {
    const bool is_vector = whole.kind == ptx::Operand::Kind::vector;
    d.require(!is_vector || (whole.elements.size() >= 2 && whole.elements.size() <= 4));
    return is_vector ? whole.elements : std::vector{whole};
  };
  const std::vector<ptx::Operand> to = pieces_of(d.operand(0)), from = pieces_of(d.operand(1));
  for (const ptx::Operand& piece : to) d.write(piece, bits / to.size());
  for (const ptx::Operand& piece : from) d.read(piece, bits / from.size());
  d.op.meaning = [count = from.size()](Operands in) {
    Value whole = in[0];
    for (std::size_t i = 1; i < count; ++i) whole = concat(in[i], whole);
    return whole;
  };
}

void decode_cvt(Decoder& d) {
  const ptx::Type to = d.take_integer_type(), from = d.take_integer_type();
  const bool saturates = d.take("sat");
  const unsigned bits = bits_of(to);
  d.compute(bits, {bits_of(from)}, [=](Operands in) {
    if (!saturates) return resize(in[0], bits, from.is_signed());
    const Value most(66, terms::ones(to.is_signed() ? bits - 1 : bits));
    const Value least = to.is_signed() ? ~most : most.like(0);
    const Value number = resize(in[0], 66, from.is_signed());
    return slice(maximum(minimum(number, most, true), least, true), 0, bits);
  });
  d.op.out[0].is_signed = to.is_signed();
}

void decode_cvta(Decoder& d) {
  const bool to_space = d.take("to");
  const unsigned space = d.choose({"shared", "shared::cta", "local", "global", "const"});
  const Value window(64, space < 2 ? kSharedWindow : space == 2 ? kLocalWindow : 0);
  d.require(d.take("u64"));
  d.compute(64, {64}, [=](Operands in) { return to_space ? in[0] - window : in[0] + window; });
}

// A comparison of operands 1 and 2, and how a further predicate joins it.
struct Test {
  enum Order : std::uint8_t { eq, ne, lt, le, gt, ge, lo, ls, hi, hs };
  Order order = eq;
  bool is_signed = false;
  std::optional<unsigned> logic;

  Value compare(const Value& a, const Value& b) const {
    if (order <= ne) return order == eq ? equal(a, b) : ~equal(a, b);
    const Order plain = order >= lo ? static_cast<Order>(order - lo + lt) : order;
    const bool swaps = plain == le || plain == gt;
    const Value is_less = less(swaps ? b : a, swaps ? a : b, is_signed && order < lo);
    return plain == lt || plain == gt ? is_less : ~is_less;
  }

  Value joined(const Value& holds, Operands in) const {
    if (!logic) return holds;
    return logic == 0U ? holds & in[2] : logic == 1U ? holds | in[2] : holds ^ in[2];
  }
};

Test read_test(Decoder& d) {
  const unsigned order = d.choose({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"});
  const ptx::Type type = d.take_integer_type();
  const Test test{static_cast<Test::Order>(order), type.is_signed(),
                  d.take_one_of({"and", "or", "xor"})};
  d.read(d.operand(1), bits_of(type));
  d.read(d.operand(2), bits_of(type));
  if (test.logic) d.read(d.operand(3), 1);
  return test;
}

void decode_setp(Decoder& d) {
  const bool is_pair = d.write_with_predicate(1);
  d.op.meaning = [is_pair, test = read_test(d)](Operands in) {
    const Value holds = test.compare(in[0], in[1]), first = test.joined(holds, in);
    return is_pair ? concat(test.joined(~holds, in), first) : first;
  };
}

void decode_set(Decoder& d) {
  const ptx::Type result = d.take_type();
  d.require(result.bytes == 4 && result.of != ptx::Type::Class::other);
  const Value yes(32, result.is_integer() ? ~0U : 0x3f800000);
  d.write(d.operand(0), 32);
  d.op.meaning = [yes, test = read_test(d)](Operands in) {
    return select(test.joined(test.compare(in[0], in[1]), in), yes, yes.like(0));
  };
}

void decode_selp(Decoder& d) {
  const unsigned bits = bits_of(d.take_type());
  d.compute(bits, {bits, bits, 1}, [](Operands in) { return select(in[2], in[0], in[1]); });
}

void decode_slct(Decoder& d) {
  const unsigned bits = bits_of(d.take_type());
  d.require(d.take("s32"));
  d.compute(bits, {bits, bits, 32},
            [](Operands in) { return select(sign_of(in[2]), in[1], in[0]); });
}

}  // namespace

void add_moves(InstructionSet& set) {
  set.insert({{"mov", decode_mov},
              {"cvt", decode_cvt},
              {"cvta", decode_cvta},
              {"setp", decode_setp},
              {"set", decode_set},
              {"selp", decode_selp},
              {"slct", decode_slct}});
}

}  // namespace assay::symbolic
