#include "harness/solver/translation.h"

#include <algorithm>
#include <utility>

namespace assay::solver {

Translation::Translation(const Query& query, Algebra& algebra)
    : query_(&query), algebra_(&algebra), forms_(query, algebra), edges_(query.nodes.size()) {
  for (const Node& node : query.nodes) {
    if (node.op != Op::extract) continue;
    const Value covered = terms::ones(node.width) << node.detail;
    edges_[number_of(node.operands[0])] |= covered ^ covered << 1;
  }
  for (const Node& node : query.nodes) {
    const auto term = static_cast<Term>(values_.size());
    std::optional<TwoValues> two = two_values_of(node);
    Bounded value;
    if (two) {
      const Integer base = integer_of(two->values[0]);
      value = (*this)[two->bit] * (integer_of(two->values[1]) - base) + Bounded::constant(base);
    } else {
      value = translate(term);
      if (node.max == 1 && node.op != Op::constant && node.op != Op::table) {
        two = {term, {0, 1}};
      }
    }
    algebra.charge(value.polynomial.size());
    value.low = std::max<Integer>(value.low, 0);
    value.high = std::min(value.high, integer_of(node.max));
    values_.push_back(std::move(value));
    two_values_.push_back(two);
  }
}

std::optional<Translation::TwoValues> Translation::two_values_of(const Node& node) const {
  if (node.op == Op::table || node.op == Op::read) return std::nullopt;
  std::optional<Term> bit;
  Value in[2][3] = {};
  for (unsigned i = 0; i < operand_count(node.op); ++i) {
    const Node& operand = (*query_)[node.operands[i]];
    const std::optional<TwoValues>& two = two_values_[number_of(node.operands[i])];
    if (operand.op != Op::constant) {
      if (!two || two->bit != bit.value_or(two->bit)) return std::nullopt;
      bit = two->bit;
    }
    for (const unsigned j : {0, 1}) in[j][i] = two ? two->values[j] : operand.max;
  }
  if (!bit) return std::nullopt;
  const auto result = [&](unsigned j) {
    return apply(node.op, node.width, node.detail, in[j][0], in[j][1], in[j][2]);
  };
  return TwoValues{*bit, {result(0), result(1)}};
}

Bounded Translation::wrapped(const Bounded& x, unsigned width) {
  return algebra_->remainder(x, power_of_two(width));
}

Bounded Translation::less(const Bounded& a, const Bounded& b, unsigned width) {
  return algebra_->quotient(a - b, power_of_two(width)) * -1;
}

// One symbol for each slice, so that products of limbs are products of symbols.
Bounded Translation::variable(Term term) {
  const Node& node = (*query_)[term];
  Bounded whole;
  for (unsigned low = 0; low < node.width;) {
    const unsigned to_edge = 1 + terms::trailing_zeros(edges_[number_of(term)] >> low >> 1);
    const unsigned bits = std::min(to_edge, node.width - low);
    const Value max = std::min(node.max >> low, node.mask >> low & terms::ones(bits));
    if (max != 0) whole = whole + algebra_->variable(0, integer_of(max)) * power_of_two(low);
    low += bits;
  }
  whole.high = std::min(whole.high, integer_of(node.max));
  if (whole.polynomial.size() > 1) algebra_->note(whole);
  return whole;
}

// Compilers divide by d as floor(x m / 2^k). Granlund and Montgomery give the test.
std::optional<Bounded> Translation::quotient_by_reciprocal(const Node& node) {
  const Node& source = (*query_)[node.operands[0]];
  if (source.op != Op::multiply || (*query_)[source.operands[1]].op != Op::constant) {
    return std::nullopt;
  }
  const Bounded& x = (*this)[source.operands[0]];
  const Integer m = integer_of((*query_)[source.operands[1]].max);
  const Integer scale = power_of_two(node.detail);
  if (m >= scale || x.high * m >= power_of_two(source.width)) return std::nullopt;
  const Integer d = (scale + m - 1) / m;
  if ((m * d - scale) * x.high >= scale) return std::nullopt;
  return algebra_->quotient(x, d);
}

// Both edges are quotients of the whole, so neighbouring slices share them.
Bounded Translation::slice(const Node& node) {
  if (const auto quotient = quotient_by_reciprocal(node)) return wrapped(*quotient, node.width);
  const Bounded& whole = (*this)[node.operands[0]];
  const Bounded from = algebra_->quotient(whole, power_of_two(node.detail));
  const Bounded above = algebra_->quotient(whole, power_of_two(node.detail + node.width));
  Bounded bits = from - above * power_of_two(node.width);
  bits.low = std::max<Integer>(bits.low, 0);
  bits.high = std::min(bits.high, integer_of(node.max));
  if (!above.is_constant()) algebra_->note(bits);
  return bits;
}

// With a mask that is all or nothing, the `and` of the operands is known, and gives the others.
Bounded Translation::bitwise(Term term) {
  const Node& node = (*query_)[term];
  const Value all = terms::ones(node.width);
  for (const unsigned i : {1, 0}) {
    const Node& first = (*query_)[node.operands[i]];
    const Bounded& a = (*this)[node.operands[i]];
    const Bounded& b = (*this)[node.operands[1 - i]];
    const std::optional<TwoValues>& two = two_values_[number_of(node.operands[i])];
    const Value reach = (*query_)[node.operands[1 - i]].mask;
    Bounded common;
    if (first.op == Op::constant && (first.max & reach) == reach) {
      common = b;
    } else if (first.op == Op::constant && first.max == all - all / 2 && node.op == Op::bit_xor) {
      return wrapped(a + b, node.width);
    } else if ((first.mask & reach) == 0) {
      common = Bounded::constant(0);
    } else if (two && (two->values[0] & reach) == 0 && (two->values[1] & reach) == reach) {
      common = algebra_->gated((*this)[two->bit], b);
    } else if (two && (two->values[1] & reach) == 0 && (two->values[0] & reach) == reach) {
      common = b - algebra_->gated((*this)[two->bit], b);
    } else {
      continue;
    }
    return node.op == Op::bit_and ? common : a + b - common * (node.op == Op::bit_or ? 1 : 2);
  }
  return forms_.sum_for(term, values_);
}

Bounded Translation::product(const Node& node) {
  const Bounded& a = (*this)[node.operands[0]];
  const Bounded& b = (*this)[node.operands[1]];
  const Integer modulus = power_of_two(node.width);
  if (b.low == b.high && a.high * b.high >= modulus) {
    return wrapped(a * least_residue(b.low, modulus), node.width);
  }
  return wrapped(algebra_->product(a, b), node.width);
}

bool Translation::implies_below(Term condition, Term x, const Integer& limit) const {
  const Node& node = (*query_)[condition];
  const auto [a, b, unused] = node.operands;
  const auto is_test = [&](Term term) {
    const Node& test = (*query_)[term];
    return test.op == Op::less && test.operands[0] == x && (*this)[test.operands[1]].high <= limit;
  };
  return is_test(condition) || (node.op == Op::bit_and && (is_test(a) || is_test(b)));
}

Bounded Translation::select(const Node& node) {
  const Bounded& condition = (*this)[node.operands[0]];
  const Bounded& otherwise = (*this)[node.operands[2]];
  const Bounded change = (*this)[node.operands[1]] - otherwise;
  // A conditional correction by a constant stays linear.
  Bounded step{reduced(change.polynomial, power_of_two(node.width))};
  if (change.is_constant() || !step.is_constant()) {
    return otherwise + algebra_->gated(condition, change);
  }
  const Integer modulus = power_of_two(node.width);
  const Integer added = (step.polynomial[0] + modulus) % modulus;
  if (implies_below(node.operands[0], node.operands[2], modulus - added)) {
    Bounded sum = otherwise + condition * added;
    sum.high = std::min<Integer>(sum.high, modulus - 1);
    algebra_->note(sum);
    return sum;
  }
  return wrapped(otherwise + condition * step.polynomial[0], node.width);
}

Bounded Translation::translate(Term term) {
  const Node& node = (*query_)[term];
  const auto in = [&](unsigned i) -> const Bounded& { return (*this)[node.operands[i]]; };
  const unsigned operand_width = (*query_)[node.operands[0]].width;
  switch (node.op) {
    case Op::constant:
      return Bounded::constant(integer_of(node.max));
    case Op::unknown:
      return variable(term);
    case Op::extract:
      return slice(node);
    case Op::concat:
      return in(0) * power_of_two(node.detail) + in(1);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
      return bitwise(term);
    case Op::add:
      return wrapped(in(0) + in(1), node.width);
    case Op::subtract:
      return wrapped(in(0) - in(1), node.width);
    case Op::multiply:
      return product(node);
    case Op::divide:
    case Op::remainder:
      if (in(1).low != in(1).high || in(1).low == 0) break;
      return node.op == Op::divide ? algebra_->quotient(in(0), in(1).low)
                                   : algebra_->remainder(in(0), in(1).low);
    case Op::equal: {
      const Bounded below = less(in(0), in(1), operand_width);
      return Bounded::constant(1) - below - less(in(1), in(0), operand_width);
    }
    case Op::less:
      return less(in(0), in(1), operand_width);
    case Op::select:
      return select(node);
    case Op::table:
      return {};
    default:
      break;
  }
  return algebra_->variable(0, integer_of(node.max));
}

}  // namespace assay::solver
