#include "harness/solver/integers.h"

#include <algorithm>
#include <array>
#include <set>

#include "harness/solver/linear_problem.h"
#include "harness/solver/polynomial.h"
#include "harness/solver/residue.h"
#include "harness/solver/translation.h"

namespace assay::solver {
namespace {

using Numbers = LinearProblem::Numbers;

std::set<Value> moduli_of(const Query& query) {
  std::set<Value> moduli;
  for (const Node& node : query.nodes) {
    if (node.op != Op::remainder) continue;
    const Node& divisor = query[node.operands[1]];
    if (divisor.op == Op::constant && divisor.max != 0) moduli.insert(divisor.max);
  }
  return moduli;
}

// Numbers below p are equal if they are congruent. Modulo p the quotients by p drop out, and the
// weights of limbs become small.
bool is_congruent_and_reduced(const Query& query, const Integer& p, Steps steps) try {
  Algebra algebra(Algebra::Form::whole_products, steps);
  const Translation values(query, algebra);
  const Bounded& left = values[query.left];
  const Bounded& right = values[query.right];
  if (left.high >= p && right.high >= p) return false;
  const Polynomial residue =
      residue_of((left - right).polynomial, p, algebra, Steps(steps, steps.left() / 2));
  return std::ranges::any_of(std::array{Numbers::real, Numbers::whole}, [&](Numbers numbers) {
    LinearProblem problem(algebra, numbers);
    z3::expr question = problem.is_nonzero(residue);
    for (const Bounded* side : {&left, &right}) {
      if (side->high >= p) question = question || problem.is_at_least(side->polynomial, p);
    }
    const std::uint64_t share = steps.left() / (numbers == Numbers::real ? 1 : 3);
    return problem.check(question, Steps(steps, share)) == z3::unsat;
  });
} catch (const AlgebraTooLarge&) {
  return false;
}

}  // namespace

Outcome decide_by_algebra(const Query& query, Steps steps) try {
  Algebra algebra(Algebra::Form::normal, steps);
  const Translation values(query, algebra);
  const bool same = values[query.left].polynomial == values[query.right].polynomial;
  return {same ? Outcome::Kind::equal : Outcome::Kind::unknown};
} catch (const AlgebraTooLarge&) {
  return {};
}

Outcome decide_by_integers(const Query& query, Steps steps) try {
  for (const Value modulus : moduli_of(query)) {
    if (is_congruent_and_reduced(query, integer_of(modulus), Steps(steps, steps.left() / 4 * 3))) {
      return {Outcome::Kind::equal};
    }
  }
  Algebra algebra(Algebra::Form::as_written, steps);
  const Translation values(query, algebra);
  const Polynomial difference = (values[query.left] - values[query.right]).polynomial;
  LinearProblem relaxed(algebra, Numbers::real);
  if (relaxed.check(relaxed.is_nonzero(difference), Steps(steps, steps.left() / 2)) == z3::unsat) {
    return {Outcome::Kind::equal};
  }
  LinearProblem problem(algebra, Numbers::whole);
  const z3::check_result result =
      problem.check(problem.is_nonzero(difference), Steps(steps, steps.left()));
  if (result == z3::unsat) return {Outcome::Kind::equal};
  if (result == z3::unknown) return {};
  Outcome outcome{Outcome::Kind::differs};
  for (std::uint32_t i = 0; i < query.nodes.size(); ++i) {
    if (query.nodes[i].op != Op::unknown) continue;
    outcome.values.push_back(low_bits_of(problem.value_of(values[Term{i}].polynomial)));
  }
  return refutes(query, outcome.values) ? outcome : Outcome{};
} catch (const AlgebraTooLarge&) {
  return {};
}

}  // namespace assay::solver
