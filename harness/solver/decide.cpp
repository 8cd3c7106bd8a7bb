#include "harness/solver/decide.h"

#include "harness/solver/clauses.h"
#include "harness/solver/integers.h"

namespace assay::solver {

Outcome decide_by_edge_values(const Query& query, Steps steps, unsigned trials) {
  Random random(1);
  for (unsigned trial = 0; trial < trials && steps.left() > 0; ++trial) {
    Outcome outcome{Outcome::Kind::differs};
    for (const Node& node : query.nodes) {
      if (node.op != Op::unknown) continue;
      outcome.values.push_back(
          trial < 16       ? random_value(node, random)
          : trial % 2 == 0 ? edge_value(node, random)
                           : run_value(node, random, trial % 4 == 1 ? trial : random.next()));
    }
    steps.spend(1 + query.nodes.size() / 64);
    if (refutes(query, outcome.values)) return outcome;
  }
  return {};
}

Outcome decide(const Query& query, Steps steps) {
  const std::uint64_t all = steps.left();
  Outcome outcome;
  const auto attempt = [&](const auto& method, std::uint64_t limit, auto... more) {
    if (outcome.is_known()) return;
    outcome = method(query, Steps(steps, limit), more...);
  };
  attempt(decide_by_edge_values, all / 16, 64U);
  attempt(decide_by_algebra, all / 4);
  const bool suits_clauses = !is_arithmetic(query);
  attempt(decide_by_edge_values, all / 16, suits_clauses ? 500U : 2000U);
  if (suits_clauses) attempt(decide_by_clauses, all / 4, std::span<const Value>());
  attempt(decide_by_integers, all / (suits_clauses ? 4 : 2));
  attempt(decide_by_clauses, all / (suits_clauses ? 2 : 4), std::span<const Value>());
  return outcome;
}

const Outcome& QueryCache::decide(const Query& query, Steps steps) {
  ++queries_;
  Entry& entry = entries_[shape_of(query)];
  if (!entry.outcome.is_known() && steps.left() > entry.allowed) {
    entry.allowed = steps.left();
    entry.outcome = solver::decide(query, steps);
  }
  return entry.outcome;
}

}  // namespace assay::solver
