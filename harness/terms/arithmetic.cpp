// Bitwise operations, arithmetic and comparisons. Sums stay as they were written: flattening them
// would make a scan quadratic, and the solver compares them as linear forms anyway.
#include <algorithm>
#include <utility>

#include "harness/terms/graph.h"

namespace assay::terms {

// For operands that commute: a constant comes last.
void Graph::order(Term& a, Term& b) const {
  common_width(a, b);
  if (std::pair(is_constant(a), a) > std::pair(is_constant(b), b)) std::swap(a, b);
}

Term Graph::bit_not(Term x) { return bit_xor(x, constant(width(x), ~Value{0})); }

Term Graph::bit_and(Term a, Term b) {
  order(a, b);
  if (a == b) return a;
  if (const auto kept = value_of(b); kept && !is_constant(a)) {
    if (((*this)[a].mask & ~*kept) == 0) return a;
    if (const auto slices = blend(*kept, a, constant(width(a), 0))) return *slices;
  }
  return make(Op::bit_and, width(a), a, b);
}

Term Graph::bit_or(Term a, Term b) {
  order(a, b);
  if (a == b) return a;
  if (const auto set = value_of(b); set && !is_constant(a)) {
    if (const auto slices = blend(*set, b, a)) return *slices;
  }
  if (const auto slices = is_constant(a) ? std::nullopt : merge_disjoint(a, b)) return *slices;
  return make(Op::bit_or, width(a), a, b);
}

Term Graph::bit_xor(Term a, Term b) {
  order(a, b);
  if (a == b) return constant(width(a), 0);
  for (const auto& [outer, other] : {std::pair(a, b), std::pair(b, a)}) {
    const Node inner = (*this)[outer];
    if (inner.op != Op::bit_xor) continue;
    const auto [x, y, unused] = inner.operands;
    if (x == other) return y;
    if (y == other) return x;
    if (is_constant(y) && is_constant(other)) return bit_xor(x, bit_xor(y, other));
  }
  if (const auto slices = is_constant(a) ? std::nullopt : merge_disjoint(a, b)) return *slices;
  return make(Op::bit_xor, width(a), a, b);
}

Term Graph::add(Term a, Term b) {
  order(a, b);
  const Node left = (*this)[a];
  if (left.op == Op::add && is_constant(left.operands[1]) && is_constant(b)) {
    return add(left.operands[0], add(left.operands[1], b));
  }
  if (const auto slices = is_constant(a) ? std::nullopt : merge_disjoint(a, b)) return *slices;
  return make(Op::add, left.width, a, b);
}

// Two pointers into a row that the data chose differ by a constant, and a loop may end on that.
std::pair<Term, Value> Graph::base_and_offset(Term x) {
  const Node node = (*this)[x];
  const auto [a, b, unused] = node.operands;
  if (node.op == Op::constant) return {constant(node.width, 0), node.max};
  if (node.op == Op::add && is_constant(b)) {
    const auto [base, offset] = base_and_offset(a);
    return {base, (offset + (*this)[b].max) & ones(node.width)};
  }
  if (node.op != Op::concat) return {x, 0};
  const auto split = [&](Term part) {
    const Op op = (*this)[part].op;
    return op == Op::constant || op == Op::concat ? base_and_offset(part)
                                                  : std::pair(part, Value{0});
  };
  const auto [high, high_offset] = split(a);
  const auto [low, low_offset] = split(b);
  const Value offset = high_offset << node.detail | low_offset;
  return {offset == 0 ? x : concat(high, low), offset};
}

// With their base, if two terms differ only in constants that are added to it.
std::optional<Graph::Offsets> Graph::offsets_of(Term a, Term b) {
  if (is_constant(a) || is_constant(b)) return std::nullopt;
  const auto [base, first] = base_and_offset(a);
  const auto [other_base, second] = base_and_offset(b);
  return base == other_base ? std::optional(Offsets{base, first, second}) : std::nullopt;
}

Term Graph::subtract(Term a, Term b) {
  const unsigned bits = common_width(a, b);
  if (a == b) return constant(bits, 0);
  if (const auto known = value_of(b)) return add(a, constant(bits, -*known));
  if (const auto both = offsets_of(a, b)) return constant(bits, both->first - both->second);
  if (const Node& sum = (*this)[a]; sum.op == Op::add) {
    if (sum.operands[0] == b) return sum.operands[1];
    if (sum.operands[1] == b) return sum.operands[0];
  }
  return make(Op::subtract, bits, a, b);
}

Term Graph::negate(Term x) { return subtract(constant(width(x), 0), x); }

Term Graph::multiply(Term a, Term b) {
  order(a, b);
  if (const auto factor = value_of(b); factor && count_ones(*factor) <= 1) {
    return shift_left(a, constant(8, trailing_zeros(*factor)));
  }
  return make(Op::multiply, width(a), a, b);
}

Term Graph::divide(Term a, Term b) {
  const unsigned bits = common_width(a, b);
  if (const auto divisor = value_of(b); divisor && count_ones(*divisor) == 1) {
    return shift_right(a, constant(8, trailing_zeros(*divisor)));
  }
  return make(Op::divide, bits, a, b);
}

Term Graph::remainder(Term a, Term b) {
  const unsigned bits = common_width(a, b);
  if (const auto divisor = value_of(b)) {
    if (*divisor == 0 || (*this)[a].max < *divisor) return a;
    if (count_ones(*divisor) == 1) return bit_and(a, constant(bits, *divisor - 1));
  }
  return make(Op::remainder, bits, a, b);
}

Term Graph::magnitude(Term x) {
  const Term sign = sign_of(x);
  return select(sign, negate(x), x);
}

Term Graph::divide_signed(Term a, Term b) {
  const Term dividend = magnitude(a);
  const Term quotient = divide(dividend, magnitude(b));
  const Term sign = sign_of(a);
  const Term is_negative = bit_xor(sign, sign_of(b));
  return select(is_negative, negate(quotient), quotient);
}

Term Graph::remainder_signed(Term a, Term b) {
  const Term dividend = magnitude(a);
  const Term rest = remainder(dividend, magnitude(b));
  const Term sign = sign_of(a);
  return select(sign, negate(rest), rest);
}

Term Graph::population_count(Term x) {
  const unsigned bits = width(x);
  if (bits == 1) return x;
  const Term low = resize(population_count(extract(x, 0, bits / 2)), bits);
  return add(low, resize(population_count(extract(x, bits / 2, bits - bits / 2)), bits));
}

Term Graph::leading_zeros(Term x) {
  const unsigned bits = width(x);
  Term count = constant(bits, bits);
  for (unsigned bit = 0; bit < bits; ++bit) {
    const Term is_set = extract(x, bit, 1);
    count = select(is_set, constant(bits, bits - 1 - bit), count);
  }
  return count;
}

Term Graph::equal(Term a, Term b) {
  order(a, b);
  if (a == b) return constant(1, 1);
  if (width(a) == 1) return bit_not(bit_xor(a, b));
  if (const auto both = offsets_of(a, b)) return constant(1, both->first == both->second ? 1 : 0);
  const Node left = (*this)[a];
  if (const auto known = value_of(b)) {
    if (*known > left.max || (*known & ~left.mask) != 0) return constant(1, 0);
    const auto [x, y, z] = left.operands;
    if (left.op == Op::concat && (is_constant(x) || is_constant(y))) {
      const Term low = equal(y, extract(b, 0, left.detail));
      return bit_and(low, equal(x, extract(b, left.detail, width(x))));
    }
    if (left.op == Op::select && is_constant(y) && is_constant(z)) {
      const Term if_true = equal(y, b);
      return select(x, if_true, equal(z, b));
    }
    if (left.op == Op::add && is_constant(y)) return equal(x, subtract(b, y));
  }
  return make(Op::equal, 1, a, b);
}

Term Graph::less(Term a, Term b) {
  common_width(a, b);
  if (a == b || (*this)[b].max == 0) return constant(1, 0);
  if (is_constant(b) && (*this)[a].max < (*this)[b].max) return constant(1, 1);
  if (is_constant(a) && (*this)[a].max >= (*this)[b].max) return constant(1, 0);
  if (const auto both = offsets_of(a, b);
      both && std::max(both->first, both->second) <= ones(width(a)) - (*this)[both->base].max) {
    return constant(1, both->first < both->second ? 1 : 0);
  }
  return make(Op::less, 1, a, b);
}

Term Graph::less_signed(Term a, Term b) {
  const unsigned bits = common_width(a, b);
  const Value sign = Value{1} << (bits - 1);
  if ((((*this)[a].mask | (*this)[b].mask) & sign) == 0) return less(a, b);
  if (value_of(b) == Value{0}) return sign_of(a);
  const Term flip = constant(bits, sign);
  const Term left = bit_xor(a, flip);
  return less(left, bit_xor(b, flip));
}

Term Graph::select(Term condition, Term if_true, Term if_false) {
  common_width(condition, Term{});
  const unsigned bits = common_width(if_true, if_false);
  const Node test = (*this)[condition];
  if (test.op == Op::constant) return test.max != 0 ? if_true : if_false;
  if (test.op == Op::bit_xor && is_constant(test.operands[1])) {
    return select(test.operands[0], if_false, if_true);
  }
  // A cell that is updated in place then depends on its own old value, and not on the whole table.
  if (test.op == Op::equal && is_constant(test.operands[1]) && width(test.operands[0]) <= 16) {
    if_true = with_index(if_true, test.operands[0], (*this)[test.operands[1]].max, 3);
  }
  const auto decided = [&](Term arm, unsigned taken) {
    const Node& inner = (*this)[arm];
    return inner.op == Op::select && inner.operands[0] == condition ? inner.operands[taken] : arm;
  };
  if_true = decided(if_true, 1);
  if_false = decided(if_false, 2);
  if (if_true == if_false) return if_true;
  if (is_constant(if_true) && is_constant(if_false) &&
      ((*this)[if_true].max | (*this)[if_false].max) == 1) {
    return resize((*this)[if_true].max == 1 ? condition : bit_not(condition), bits);
  }
  return make(Op::select, bits, condition, if_true, if_false);
}

}  // namespace assay::terms
