#pragma once

#include "harness/solve/solve.h"

namespace assay::solver {

solve::SolvedInputs solve_goals(const solve::GoalSearch& search);

}  // namespace assay::solver
