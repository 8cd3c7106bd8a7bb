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
      outcome.values.push_back(trial < 32 ? random_value(node, random) : edge_value(node, random));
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
  if (is_arithmetic(query)) {
    attempt(decide_by_edge_values, all / 16, 2000U);
  } else {
    attempt(decide_by_clauses, all / 4, std::span<const Value>());
  }
  attempt(decide_by_integers, all / 3);
  attempt(decide_by_clauses, all, std::span<const Value>());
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
