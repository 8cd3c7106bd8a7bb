#include "harness/solver/integers.h"

#include <z3++.h>

#include <algorithm>
#include <climits>
#include <map>
#include <set>
#include <string>

#include "harness/solver/polynomial.h"
#include "harness/solver/residue.h"
#include "harness/solver/translation.h"

namespace assay::solver {
namespace {

// Making one takes longer than most questions.
z3::context& shared_context() {
  static z3::context context;
  return context;
}

// One question for Z3. It holds the definitions of only those symbols that the question reaches.
class LinearProblem {
 public:
  explicit LinearProblem(const Algebra& algebra)
      : context_(&shared_context()), algebra_(&algebra), solver_(*context_, z3::solver::simple()) {}

  z3::expr number(const Integer& value) { return context_->int_val(value.get_str().c_str()); }

  z3::expr sum(const Polynomial& polynomial) {
    z3::expr_vector parts(*context_);
    parts.push_back(number(0));
    for (const auto& [symbol, coefficient] : polynomial) {
      parts.push_back(symbol == 0 ? number(coefficient) : number(coefficient) * variable(symbol));
    }
    return z3::sum(parts);
  }

  z3::check_result check(const z3::expr& question, Steps steps) {
    constexpr std::uint64_t kStepsPerUnit = 4;
    solver_.add(question);
    for (const Bounded& fact : algebra_->facts()) {
      const bool applies = std::ranges::all_of(fact.polynomial, [&](const auto& term) {
        return term.first == 0 || variables_.contains(term.first);
      });
      if (applies) bound(sum(fact.polynomial), fact.low, fact.high);
    }
    steps.spend(1000 + 20 * solver_.assertions().size());
    if (steps.left() < kStepsPerUnit) return z3::unknown;
    const std::uint64_t units = std::min<std::uint64_t>(steps.left() / kStepsPerUnit, INT_MAX);
    solver_.set("rlimit", static_cast<unsigned>(units));
    // Cutting planes make numbers grow without limit, at a cost that Z3 does not count.
    solver_.set("arith.branch_cut_ratio", unsigned{INT_MAX});
    solver_.set("arith.enable_hnf", false);
    const std::uint64_t before = units_used();
    const z3::check_result result = solver_.check();
    steps.spend(kStepsPerUnit * (units_used() - before));
    return result;
  }

  // After `sat`. A symbol that the question did not reach takes its least value.
  Integer value_of(const Polynomial& polynomial) {
    const z3::model model = solver_.get_model();
    Integer total = 0;
    for (const auto& [symbol, coefficient] : polynomial) {
      const auto known = variables_.find(symbol);
      total += coefficient * (known == variables_.end()
                                  ? algebra_->symbols()[symbol].low
                                  : Integer(model.eval(known->second, true).get_decimal_string(0)));
    }
    return total;
  }

 private:
  std::uint64_t units_used() {
    const z3::stats statistics = solver_.statistics();
    for (unsigned i = 0; i < statistics.size(); ++i) {
      if (statistics.key(i) == "rlimit count") return statistics.uint_value(i);
    }
    return 0;
  }

  // A carry's few values are listed, which makes Z3 split on them and not on the words.
  void bound(const z3::expr& x, const Integer& low, const Integer& high) {
    solver_.add(number(low) <= x && x <= number(high));
    if (!is_carry(low, high)) return;
    for (Integer value = low; value < high; ++value) {
      solver_.add(x <= number(value) || x >= number(value + 1));
    }
  }

  z3::expr variable(std::uint32_t index) {
    if (const auto known = variables_.find(index); known != variables_.end()) return known->second;
    z3::expr x =
        context_->constant(context_->int_symbol(static_cast<int>(index)), context_->int_sort());
    variables_.emplace(index, x);
    const Symbol& symbol = algebra_->symbols()[index];
    bound(x, symbol.low, symbol.high);
    if (symbol.kind == Symbol::Kind::quotient) {
      bound(sum(symbol.operand) - number(symbol.divisor) * x, 0, symbol.divisor - 1);
    } else if (symbol.kind == Symbol::Kind::gated) {
      const z3::expr is_open = sum(symbol.factor) >= 1;
      solver_.add(z3::ite(is_open, x == sum(symbol.operand), x == 0));
    }
    return x;
  }

  z3::context* context_;
  const Algebra* algebra_;
  z3::solver solver_;
  std::map<std::uint32_t, z3::expr> variables_;
};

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
bool is_congruent_and_reduced(const Query& query, Steps steps) try {
  const std::set<Value> moduli = moduli_of(query);
  if (moduli.empty()) return false;
  Algebra algebra(Algebra::Form::whole_products, steps);
  const Translation values(query, algebra);
  const Bounded& left = values[query.left];
  const Bounded& right = values[query.right];
  return std::ranges::any_of(moduli, [&](Value modulus) {
    const Integer p = integer_of(modulus);
    if (left.high >= p && right.high >= p) return false;
    const Polynomial residue =
        residue_of((left - right).polynomial, p, algebra, Steps(steps, steps.left() / 2));
    LinearProblem problem(algebra);
    z3::expr question = problem.sum(residue) != 0;
    for (const Bounded* side : {&left, &right}) {
      if (side->high >= p)
        question = question || problem.sum(side->polynomial) >= problem.number(p);
    }
    return problem.check(question, Steps(steps, steps.left())) == z3::unsat;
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
  if (is_congruent_and_reduced(query, Steps(steps, steps.left() / 4 * 3))) {
    return {Outcome::Kind::equal};
  }
  Algebra algebra(Algebra::Form::as_written, steps);
  const Translation values(query, algebra);
  const Polynomial difference = (values[query.left] - values[query.right]).polynomial;
  LinearProblem problem(algebra);
  const z3::check_result result =
      problem.check(problem.sum(difference) != 0, Steps(steps, steps.left()));
  if (result != z3::sat)
    return {result == z3::unsat ? Outcome::Kind::equal : Outcome::Kind::unknown};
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
