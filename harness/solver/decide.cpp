#include "harness/solver/decide.h"

#include "harness/solver/clauses.h"
#include "harness/solver/integers.h"

namespace assay::solver {

Outcome decide_by_edge_values(const Query& query, Steps steps) {
  Random random(1);
  for (unsigned trial = 0; trial < 256 && steps.left() > 0; ++trial) {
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
  Outcome outcome = decide_by_edge_values(query, Steps(steps, all / 16));
  if (!outcome.is_known()) outcome = decide_by_algebra(query, Steps(steps, all / 4));
  if (!outcome.is_known() && !is_arithmetic(query)) {
    outcome = decide_by_clauses(query, Steps(steps, all / 16));
  }
  if (!outcome.is_known()) outcome = decide_by_integers(query, Steps(steps, all / 4));
  if (!outcome.is_known()) outcome = decide_by_clauses(query, Steps(steps, all));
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
