#pragma once

#include <z3++.h>

#include <cstdint>
#include <map>

#include "harness/solver/polynomial.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// One question for Z3. It holds the definitions of only those symbols that the question reaches.
class LinearProblem {
 public:
  // With real numbers only carries are whole. That allows more, so it proves less, but it always
  // ends: over the integers Z3 can branch on a 64-bit word for ever.
  enum class Numbers : std::uint8_t { real, whole };

  LinearProblem(const Algebra& algebra, Numbers numbers);

  z3::expr is_nonzero(const Polynomial& x);
  z3::expr is_at_least(const Polynomial& x, const Integer& limit);
  z3::check_result check(const z3::expr& question, Steps steps);

  // After `sat` with whole numbers. A symbol that the question did not reach takes its least value.
  Integer value_of(const Polynomial& x);

 private:
  z3::expr number(const Integer& value);
  z3::expr sum(const Polynomial& x);
  z3::expr variable(std::uint32_t index);
  void bound(const z3::expr& x, const Integer& low, const Integer& high);
  std::uint64_t units_used();

  z3::context* context_;
  const Algebra* algebra_;
  z3::sort sort_;
  z3::solver solver_;
  std::map<std::uint32_t, z3::expr> variables_;
};

}  // namespace assay::solver
