#pragma once

#include <optional>
#include <vector>

#include "harness/solver/bitwise.h"
#include "harness/solver/polynomial.h"
#include "harness/solver/query.h"

namespace assay::solver {

// Each node of a query as an integer polynomial. What has no such meaning, as a read of a table,
// is a new variable, so the polynomials allow all that the query does, and perhaps more.
class Translation {
 public:
  Translation(const Query& query, Algebra& algebra);

  const Bounded& operator[](Term term) const { return values_[number_of(term)]; }

 private:
  // A node that depends on nothing but one bit, as a mask made from a borrow.
  struct TwoValues {
    Term bit;
    Value values[2];
  };

  std::optional<TwoValues> two_values_of(const Node& node) const;
  Bounded translate(Term term);
  Bounded variable(Term term);
  Bounded slice(const Node& node);
  std::optional<Bounded> quotient_by_reciprocal(const Node& node);
  Bounded bitwise(Term term);
  Bounded product(const Node& node);
  bool implies_below(Term condition, Term x, const Integer& limit) const;
  Bounded select(const Node& node);
  Bounded less(const Bounded& a, const Bounded& b, unsigned width);
  Bounded wrapped(const Bounded& x, unsigned width);

  const Query* query_;
  Algebra* algebra_;
  BitwiseForms forms_;
  std::vector<Value> edges_;  // for each node, the places where it is sliced
  std::vector<std::optional<TwoValues>> two_values_;
  std::vector<Bounded> values_;
};

}  // namespace assay::solver
