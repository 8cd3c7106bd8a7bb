// Terms that only move bits. A concatenation's high operand is never one itself, and nothing is
// extracted from one, so a row of slices has one form.
#include <algorithm>
#include <stdexcept>

#include "harness/terms/graph.h"

namespace assay::terms {

Term Graph::extract(Term x, unsigned low, unsigned width) {
  const Node node = (*this)[x];
  if (width == 0 || low >= node.width || width > node.width - low) {
    throw std::logic_error("a slice lies outside its term");
  }
  if (width == node.width) return x;
  const auto [a, b, c] = node.operands;
  if (node.op == Op::extract) return extract(a, node.detail + low, width);
  if (node.op == Op::concat) {
    const unsigned edge = node.detail;
    if (low >= edge) return extract(a, low - edge, width);
    if (low + width <= edge) return extract(b, low, width);
    const Term below = extract(b, low, edge - low);
    return concat(extract(a, 0, low + width - edge), below);
  }
  if (node.op == Op::select && is_constant(b) && is_constant(c)) {
    const Term if_true = extract(b, low, width);
    return select(a, if_true, extract(c, low, width));
  }
  return make(Op::extract, width, x, {}, {}, low);
}

// One term for two neighbouring pieces, if there is one.
std::optional<Term> Graph::fuse(Term high, Term low) {
  const Node h = (*this)[high];
  const Node l = (*this)[low];
  const unsigned total = h.width + l.width;
  if (h.op == Op::constant && l.op == Op::constant) {
    return constant(total, h.max << l.width | l.max);
  }
  if (l.op == Op::extract) {
    const Node& whole = (*this)[l.operands[0]];
    const unsigned edge = l.detail + l.width;
    const bool goes_on = h.op == Op::extract && h.operands[0] == l.operands[0] && h.detail == edge;
    const bool known_zeros =
        h.max == 0 && edge + h.width <= whole.width && (whole.mask >> edge & ones(h.width)) == 0;
    if (goes_on || known_zeros) return extract(l.operands[0], l.detail, total);
  }
  // Memory holds bytes, so these two are what a word becomes where branches join, or in a table.
  if (h.op == Op::select && l.op == Op::select && h.operands[0] == l.operands[0]) {
    const Term if_true = concat(h.operands[1], l.operands[1]);
    return select(h.operands[0], if_true, concat(h.operands[2], l.operands[2]));
  }
  if (h.op == Op::read && l.op == Op::read && h.operands[1] == l.operands[1]) {
    return read(concat_tables(h.operands[0], l.operands[0]), h.operands[1]);
  }
  return std::nullopt;
}

Term Graph::concat(Term high, Term low) {
  const Node h = (*this)[high];
  const Node l = (*this)[low];
  if (h.width + l.width > kMaxWidth) throw std::logic_error("a concatenation is too wide");
  if (h.op == Op::concat) return concat(h.operands[0], concat(h.operands[1], low));
  if (l.op != Op::concat) {
    if (const auto both = fuse(high, low)) return *both;
  } else if (const auto both = fuse(high, l.operands[0])) {
    return concat(*both, l.operands[1]);
  }
  return make(Op::concat, h.width + l.width, high, low, {}, l.width);
}

Term Graph::concat(std::span<const Term> pieces) {
  if (pieces.empty()) throw std::logic_error("a concatenation of nothing");
  Term whole = pieces[0];
  for (const Term piece : pieces.subspan(1)) whole = concat(piece, whole);
  return whole;
}

Term Graph::resize(Term x, unsigned width) {
  const unsigned old = this->width(x);
  return width <= old ? extract(x, 0, width) : concat(constant(width - old, 0), x);
}

Term Graph::sign_of(Term x) { return extract(x, width(x) - 1, 1); }

Term Graph::resize_signed(Term x, unsigned width) {
  const unsigned old = this->width(x);
  if (width <= old) return extract(x, 0, width);
  const Term sign = sign_of(x);
  const Term zeros = constant(width - old, 0);
  return concat(select(sign, bit_not(zeros), zeros), x);
}

// The bits of `a` that `from_a` marks, and the others of `b`, unless that takes many slices.
std::optional<Term> Graph::blend(Value from_a, Term a, Term b) {
  constexpr unsigned kMaxSlices = 8;
  const unsigned total = width(a);
  if (count_ones((from_a ^ from_a >> 1) & ones(total - 1)) >= kMaxSlices) return std::nullopt;
  Term whole{};
  for (unsigned low = 0; low < total;) {
    const Value rest = from_a >> low;
    const bool is_a = (rest & 1) != 0;
    const unsigned run = std::min(trailing_zeros(is_a ? ~rest : rest), total - low);
    const Term piece = extract(is_a ? a : b, low, run);
    whole = low == 0 ? piece : concat(piece, whole);
    low += run;
  }
  return whole;
}

// Where no bit can be 1 in both, a sum, an or and an xor are the same.
std::optional<Term> Graph::merge_disjoint(Term a, Term b) {
  const Value in_a = (*this)[a].mask;
  const Value in_b = (*this)[b].mask;
  if (in_b == 0) return a;
  if ((in_a & in_b) != 0) return std::nullopt;
  const auto merged = blend(in_a, a, b);
  return merged ? merged : blend(in_b, b, a);
}

Term Graph::shift(Op op, Term x, Term count) {
  const unsigned total = width(x);
  if (const auto known = value_of(count)) {
    if (*known == 0) return x;
    if (*known >= total) return constant(total, 0);
    const auto bits = static_cast<unsigned>(*known);
    const Term zeros = constant(bits, 0);
    return op == Op::shift_left ? concat(extract(x, 0, total - bits), zeros)
                                : concat(zeros, extract(x, bits, total - bits));
  }
  if ((*this)[x].max == 0) return x;
  Term fitted = resize(count, total);
  if ((*this)[count].max > ones(total)) {
    const Term in_range = less(count, constant(width(count), total));
    fitted = select(in_range, fitted, constant(total, total));
  }
  return make(op, total, x, fitted);
}

Term Graph::shift_left(Term x, Term count) { return shift(Op::shift_left, x, count); }
Term Graph::shift_right(Term x, Term count) { return shift(Op::shift_right, x, count); }

Term Graph::shift_right_signed(Term x, Term count) {
  const unsigned total = width(x);
  if (const auto known = value_of(count)) {
    const auto bits = static_cast<unsigned>(std::min<Value>(*known, total - 1));
    return resize_signed(extract(x, bits, total - bits), total);
  }
  const Term signs = resize_signed(sign_of(x), total);
  return bit_xor(shift_right(bit_xor(x, signs), count), signs);
}

Term Graph::reverse_bits(Term x) {
  Term reversed = sign_of(x);
  for (unsigned bit = width(x) - 1; bit-- > 0;) reversed = concat(extract(x, bit, 1), reversed);
  return reversed;
}

}  // namespace assay::terms
