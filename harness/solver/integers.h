#pragma once

#include "harness/solver/query.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// Equal if both sides are the same polynomial. It needs no solver, and never says that they differ.
Outcome decide_by_algebra(const Query& query, Steps steps);

// Asks Z3, in linear integer arithmetic: a product of variables is one more variable.
Outcome decide_by_integers(const Query& query, Steps steps);

}  // namespace assay::solver
