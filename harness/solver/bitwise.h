#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "harness/solver/polynomial.h"
#include "harness/solver/query.h"

namespace assay::solver {

// A bitwise function of a few words is a sum of multiples of their ands: a | b = a + b - (a & b).
// So SHA-2's choice has one polynomial, whether it is made with an xor or spread over a sum.
class BitwiseForms {
 public:
  BitwiseForms(const Query& query, Algebra& algebra);

  // For an and, an or or an xor. `values` are those of the nodes before it.
  Bounded sum_for(Term term, std::span<const Bounded> values);

 private:
  // The result for each way of making the words all zeros or all ones.
  struct TruthTable {
    std::vector<Term> words;
    std::vector<Value> results;
  };

  TruthTable table_of(Term term, bool opens) const;
  TruthTable combine(const Node& node) const;
  Bounded common_bits(const std::vector<Term>& words, Value columns,
                      std::span<const Bounded> values);

  const Query* query_;
  Algebra* algebra_;
  std::map<Term, TruthTable> tables_;
  // For each width, the sets of bits in which all constants look alike.
  std::map<unsigned, std::vector<Value>> columns_;
  std::map<std::pair<std::vector<Term>, Value>, Bounded> symbols_;
};

}  // namespace assay::solver
