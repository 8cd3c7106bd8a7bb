#pragma once

#include <span>

#include "harness/solver/query.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// Decides a query bit by bit, with CaDiCaL. Bits of variables that do not matter are taken from
// `preferred`, if that is given.
Outcome decide_by_clauses(const Query& query, Steps steps, std::span<const Value> preferred = {});

}  // namespace assay::solver
