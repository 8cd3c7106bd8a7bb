#pragma once

#include "harness/solve/solve.h"

namespace assay::solver {

solve::Answer compare(const solve::Comparison& comparison);

}  // namespace assay::solver
