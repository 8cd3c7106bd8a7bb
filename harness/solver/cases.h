#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "harness/solver/query.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// Terms as they are when an index has each of its values. A kernel that stores every third row and
// recomputes the others reads the reference's table in no other sense.
class IndexCases {
 public:
  // `known` gives a term that is known to equal its argument.
  IndexCases(Graph& graph, std::function<Term(Term)> known)
      : graph_(&graph), known_(std::move(known)) {}

  // A narrow index that the term reads a table at, itself or in its operands.
  std::optional<Term> index_near(Term term, unsigned levels = 2) const;

  // A term that equals `term` wherever the index has that value.
  Term specialise(Term term, Term index, std::uint32_t value, Steps& steps);

 private:
  Term rebuild(Term term, std::uint32_t value, unsigned depth, Steps& steps);

  Graph* graph_;
  std::function<Term(Term)> known_;
  Term index_{};
  std::vector<std::unordered_map<Term, Term>> rebuilt_;  // for each value of index_
};

}  // namespace assay::solver
