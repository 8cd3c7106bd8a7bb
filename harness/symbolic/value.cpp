#include "harness/symbolic/value.h"

#include <stdexcept>

namespace assay::symbolic {
namespace {

using terms::Graph;
using terms::Term;

template <terms::Op Does, Term (Graph::*Build)(Term, Term)>
Value operate(const Value& a, const Value& b, unsigned width) {
  if (a.is_known() && b.is_known())
    return {width, terms::apply(Does, a.width(), b.width(), a.wide_number(), b.wide_number(), 0)};
  Graph& graph = *(a.is_known() ? b : a).graph();
  const Term first = a.in(graph), second = b.in(graph);
  return {graph, (graph.*Build)(first, second)};
}

template <terms::Op Does, Term (Graph::*Build)(Term, Term)>
Value operate_alike(const Value& a, const Value& b, unsigned width) {
  if (a.width() != b.width()) throw std::logic_error("two operands differ in width");
  return operate<Does, Build>(a, b, width);
}

}  // namespace

Value::Value(Graph& graph, Term term) : width_(graph.width(term)) {
  if (const auto number = graph.value_of(term)) {
    number_ = *number;
  } else {
    graph_ = &graph;
    term_ = term;
  }
}

Value operator+(const Value& a, const Value& b) {
  return operate_alike<terms::Op::add, &Graph::add>(a, b, a.width());
}
Value operator-(const Value& a, const Value& b) {
  return operate_alike<terms::Op::subtract, &Graph::subtract>(a, b, a.width());
}
Value operator*(const Value& a, const Value& b) {
  return operate_alike<terms::Op::multiply, &Graph::multiply>(a, b, a.width());
}
Value operator/(const Value& a, const Value& b) {
  return operate_alike<terms::Op::divide, &Graph::divide>(a, b, a.width());
}
Value operator%(const Value& a, const Value& b) {
  return operate_alike<terms::Op::remainder, &Graph::remainder>(a, b, a.width());
}
Value operator&(const Value& a, const Value& b) {
  return operate_alike<terms::Op::bit_and, &Graph::bit_and>(a, b, a.width());
}
Value operator|(const Value& a, const Value& b) {
  return operate_alike<terms::Op::bit_or, &Graph::bit_or>(a, b, a.width());
}
Value operator^(const Value& a, const Value& b) {
  return operate_alike<terms::Op::bit_xor, &Graph::bit_xor>(a, b, a.width());
}
Value operator~(const Value& a) {
  return a.is_known() ? a.like(~a.wide_number()) : Value(*a.graph(), a.graph()->bit_not(a.term()));
}
Value operator-(const Value& a) { return a.like(0) - a; }

Value slice(const Value& a, unsigned low, unsigned width) {
  if (width == a.width()) return a;
  if (a.is_known()) return {width, a.wide_number() >> low};
  return {*a.graph(), a.graph()->extract(a.term(), low, width)};
}

Value concat(const Value& high, const Value& low) {
  if (!low.is_set()) return high;
  return operate<terms::Op::concat, &Graph::concat>(high, low, high.width() + low.width());
}

Value resize(const Value& a, unsigned width, bool is_signed) {
  if (width <= a.width()) return slice(a, 0, width);
  if (a.is_known()) {
    const bool is_negative = is_signed && sign_of(a).number() != 0;
    return {width, a.wide_number() | (is_negative ? ~terms::ones(a.width()) : 0)};
  }
  Graph& graph = *a.graph();
  return {graph, is_signed ? graph.resize_signed(a.term(), width) : graph.resize(a.term(), width)};
}

Value sign_of(const Value& a) { return slice(a, a.width() - 1, 1); }

Value shift_left(const Value& a, const Value& count) {
  return operate<terms::Op::shift_left, &Graph::shift_left>(a, count, a.width());
}

Value shift_right(const Value& a, const Value& count, bool is_signed) {
  if (!is_signed) return operate<terms::Op::shift_right, &Graph::shift_right>(a, count, a.width());
  if (a.is_known() && count.is_known())
    return sign_of(a).number() != 0 ? ~shift_right(~a, count) : shift_right(a, count);
  return operate<terms::Op::shift_right, &Graph::shift_right_signed>(a, count, a.width());
}

Value population_count(const Value& a) {
  if (a.is_known()) return a.like(terms::count_ones(a.wide_number()));
  return {*a.graph(), a.graph()->population_count(a.term())};
}

Value leading_zeros(const Value& a) {
  if (a.is_known()) return a.like(a.width() - terms::bit_length(a.wide_number()));
  return {*a.graph(), a.graph()->leading_zeros(a.term())};
}

Value reverse_bits(const Value& a) {
  if (!a.is_known()) return {*a.graph(), a.graph()->reverse_bits(a.term())};
  Wide reversed = 0;
  for (unsigned bit = 0; bit < a.width(); ++bit)
    reversed = reversed << 1 | (a.wide_number() >> bit & 1);
  return a.like(reversed);
}

Value equal(const Value& a, const Value& b) {
  return operate_alike<terms::Op::equal, &Graph::equal>(a, b, 1);
}

Value is_zero(const Value& a) { return equal(a, a.like(0)); }

Value less(const Value& a, const Value& b, bool is_signed) {
  if (!is_signed) return operate_alike<terms::Op::less, &Graph::less>(a, b, 1);
  const Value sign = a.like(Wide{1} << (a.width() - 1));
  if (a.is_known() && b.is_known()) return less(a ^ sign, b ^ sign);
  return operate_alike<terms::Op::less, &Graph::less_signed>(a, b, 1);
}

Value select(const Value& condition, const Value& if_true, const Value& if_false) {
  if (condition.is_known()) return condition.number() != 0 ? if_true : if_false;
  if (if_true.is_same(if_false)) return if_true;
  Graph& graph = *condition.graph();
  const Term one = if_true.in(graph), other = if_false.in(graph);
  return {graph, graph.select(condition.term(), one, other)};
}

Value minimum(const Value& a, const Value& b, bool is_signed) {
  return select(less(a, b, is_signed), a, b);
}

Value maximum(const Value& a, const Value& b, bool is_signed) {
  return select(less(a, b, is_signed), b, a);
}

}  // namespace assay::symbolic
