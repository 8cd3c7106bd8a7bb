#pragma once

#include <cstdint>

#include "harness/terms/graph.h"

namespace assay::symbolic {

using Wide = terms::Value;

// A bit vector that is a known number, or else a term. Most of a kernel's work on addresses and
// counters is known, and never reaches the graph.
class Value {
 public:
  // What a register holds before it is written.
  Value() = default;
  Value(unsigned width, Wide number) : number_(number & terms::ones(width)), width_(width) {}
  Value(terms::Graph& graph, terms::Term term);

  unsigned width() const { return width_; }
  bool is_set() const { return width_ != 0; }
  bool is_known() const { return graph_ == nullptr; }
  // These two are for a known value.
  Wide wide_number() const { return number_; }
  std::uint64_t number() const { return static_cast<std::uint64_t>(number_); }
  // These two are for one that is not.
  terms::Graph* graph() const { return graph_; }
  terms::Term term() const { return term_; }

  terms::Term in(terms::Graph& graph) const {
    return is_known() ? graph.constant(width_, number_) : term_;
  }
  // A number of the same width.
  Value like(Wide number) const { return {width_, number}; }
  // The same number or the same term. equal() asks about the values.
  bool is_same(const Value& other) const {
    return width_ == other.width_ && graph_ == other.graph_ && term_ == other.term_ &&
           number_ == other.number_;
  }

 private:
  Wide number_ = 0;
  terms::Graph* graph_ = nullptr;
  terms::Term term_{};
  unsigned width_ = 0;
};

// These mean what Graph's functions do, and operands have the same width unless they differ there.
Value operator+(const Value& a, const Value& b);
Value operator-(const Value& a, const Value& b);
Value operator*(const Value& a, const Value& b);
Value operator/(const Value& a, const Value& b);
Value operator%(const Value& a, const Value& b);
Value operator&(const Value& a, const Value& b);
Value operator|(const Value& a, const Value& b);
Value operator^(const Value& a, const Value& b);
Value operator~(const Value& a);
Value operator-(const Value& a);

Value slice(const Value& a, unsigned low, unsigned width);
Value concat(const Value& high, const Value& low);
Value resize(const Value& a, unsigned width, bool is_signed = false);
Value sign_of(const Value& a);

Value shift_left(const Value& a, const Value& count);
Value shift_right(const Value& a, const Value& count, bool is_signed = false);
Value population_count(const Value& a);
Value leading_zeros(const Value& a);
Value reverse_bits(const Value& a);

Value equal(const Value& a, const Value& b);
Value is_zero(const Value& a);
Value less(const Value& a, const Value& b, bool is_signed = false);
Value select(const Value& condition, const Value& if_true, const Value& if_false);
Value minimum(const Value& a, const Value& b, bool is_signed = false);
Value maximum(const Value& a, const Value& b, bool is_signed = false);

}  // namespace assay::symbolic
