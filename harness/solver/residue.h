#pragma once

#include "harness/solver/polynomial.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// A polynomial over the same symbols that is congruent to `x`, and as simple as can be found. For a
// right modular reduction only its carries and borrows are left.
Polynomial residue_of(const Polynomial& x, const Integer& modulus, const Algebra& algebra,
                      Steps steps);

}  // namespace assay::solver
