#include "harness/solver/linear_problem.h"

#include <algorithm>
#include <climits>

namespace assay::solver {
namespace {

// Making one takes longer than most questions.
z3::context& shared_context() {
  static z3::context context;
  return context;
}

}  // namespace

LinearProblem::LinearProblem(const Algebra& algebra, Numbers numbers)
    : context_(&shared_context()),
      algebra_(&algebra),
      sort_(numbers == Numbers::real ? context_->real_sort() : context_->int_sort()),
      solver_(*context_, z3::solver::simple()) {}

z3::expr LinearProblem::number(const Integer& value) {
  return z3::to_expr(*context_, Z3_mk_numeral(*context_, value.get_str().c_str(), sort_));
}

z3::expr LinearProblem::sum(const Polynomial& x) {
  z3::expr_vector parts(*context_);
  parts.push_back(number(0));
  for (const auto& [symbol, coefficient] : x) {
    const z3::expr factor = number(coefficient);
    parts.push_back(symbol == 0 ? factor : factor * variable(symbol));
  }
  return z3::sum(parts);
}

z3::expr LinearProblem::is_at_least(const Polynomial& x, const Integer& limit) {
  const z3::expr value = sum(x);
  return value >= number(limit);
}

z3::expr LinearProblem::is_nonzero(const Polynomial& x) {
  const z3::expr value = sum(x);
  const z3::expr is_negative = value <= number(-1);
  return is_negative || value >= number(1);
}

// A carry's few values are listed, which makes Z3 split on them and not on the words.
void LinearProblem::bound(const z3::expr& x, const Integer& low, const Integer& high) {
  solver_.add(x >= number(low));
  solver_.add(x <= number(high));
  if (!is_carry(low, high)) return;
  for (Integer value = low; value < high; ++value) {
    const z3::expr is_below = x <= number(value);
    solver_.add(is_below || x >= number(value + 1));
  }
}

z3::expr LinearProblem::variable(std::uint32_t index) {
  if (const auto known = variables_.find(index); known != variables_.end()) return known->second;
  z3::expr x = context_->constant(context_->int_symbol(static_cast<int>(index)), sort_);
  variables_.emplace(index, x);
  const Symbol& symbol = algebra_->symbols()[index];
  bound(x, symbol.low, symbol.high);
  if (symbol.kind == Symbol::Kind::quotient) {
    Polynomial rest = symbol.operand;
    rest[index] = -symbol.divisor;
    bound(sum(rest), 0, symbol.divisor - 1);
  } else if (symbol.kind == Symbol::Kind::gated) {
    const z3::expr is_open = is_at_least(symbol.factor, 1);
    const z3::expr passes = x == sum(symbol.operand);
    solver_.add(z3::ite(is_open, passes, x == number(0)));
  }
  return x;
}

std::uint64_t LinearProblem::units_used() {
  const z3::stats statistics = solver_.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) == "rlimit count") return statistics.uint_value(i);
  }
  return 0;
}

z3::check_result LinearProblem::check(const z3::expr& question, Steps steps) {
  constexpr std::uint64_t kStepsPerUnit = 4;
  solver_.add(question);
  for (const Bounded& fact : algebra_->facts()) {
    const bool applies = std::ranges::all_of(fact.polynomial, [&](const auto& term) {
      return term.first == 0 || variables_.contains(term.first);
    });
    if (applies) bound(sum(fact.polynomial), fact.low, fact.high);
  }
  steps.spend(1000 + 10 * solver_.assertions().size());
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

Integer LinearProblem::value_of(const Polynomial& x) {
  const z3::model model = solver_.get_model();
  Integer total = 0;
  for (const auto& [symbol, coefficient] : x) {
    const auto known = variables_.find(symbol);
    total += coefficient * (known == variables_.end()
                                ? algebra_->symbols()[symbol].low
                                : Integer(model.eval(known->second, true).get_decimal_string(0)));
  }
  return total;
}

}  // namespace assay::solver
