#pragma once

#include <optional>
#include <unordered_set>

#include "harness/solver/query.h"
#include "harness/solver/samples.h"
#include "harness/solver/steps.h"

namespace assay::solver {

struct CutRules {
  std::unordered_set<Term> never;
  const std::unordered_set<Term>* always;
  std::size_t max_terms;
};

// A small query for two terms that agree on the samples. From the newest term down, each becomes a
// cut if the two still agree when it takes random values.
//
// Any cuts are sound, since variables can take every value that their terms can.
std::optional<Query> local_query(const Graph& graph, const Samples& samples, Term left, Term right,
                                 const CutRules& rules, Steps& steps);

}  // namespace assay::solver
