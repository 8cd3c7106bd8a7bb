#pragma once

#include <cstdint>
#include <vector>

#include "harness/base/bytes.h"
#include "harness/terms/graph.h"

namespace assay::terms {

// The values of a graph's terms for one input. The graph may go on growing, so a run can follow the
// branches and addresses of that input. Bytes past the input's end are 0.
class Evaluator {
 public:
  // Unknown terms take their values from `seed`.
  Evaluator(const Graph& graph, Bytes input, std::uint64_t seed = 0);

  Value operator()(Term term);

 private:
  Value compute(const Node& node) const;

  const Graph* graph_;
  Bytes input_;
  std::uint64_t seed_;
  std::vector<Value> values_;
};

// The cell that an index chooses.
Term cell_of(const Graph& graph, Term table, Value index);

}  // namespace assay::terms
