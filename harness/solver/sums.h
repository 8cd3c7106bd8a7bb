#pragma once

#include "harness/solver/query.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// Whether two terms add up the same values, or xor them, in whatever order. The newest term is
// opened first, so a part that both share cancels unopened, and a scan's prefixes cost little.
bool is_same_sum(const Graph& graph, Term left, Term right, Steps& steps);

}  // namespace assay::solver
