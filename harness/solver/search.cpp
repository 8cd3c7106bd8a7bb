#include "harness/solver/search.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "harness/solver/clauses.h"
#include "harness/solver/decide.h"
#include "harness/solver/inputs.h"

namespace assay::solver {
namespace {

Term has_value(Graph& graph, Term term, Value value) {
  return graph.equal(term, graph.constant(graph.width(term), value));
}

// An operand of the first product of two variables that a term depends on.
std::optional<Term> first_factor(const Graph& graph, Term term) {
  std::optional<Term> product;
  make_query(graph, term, Term{}, kMaxWholeQuery, [&](Term reached) {
    const Node& node = graph[reached];
    if (node.op == Op::multiply && !graph.is_constant(node.operands[1])) {
      product = std::min(product.value_or(reached), reached);
    }
    return false;
  });
  return product ? std::optional(graph[*product].operands[1]) : std::nullopt;
}

// Each implies that the two differ. Narrower conditions are often easier to meet.
std::vector<Term> conditions_for(Graph& graph, const Suspect& suspect) {
  const Term differ = graph.bit_not(graph.equal(suspect.kernel, suspect.reference));
  std::vector<Term> conditions;
  // No solver can factor, but a product by a known factor is easy.
  if (const std::optional<Term> factor = first_factor(graph, differ)) {
    const unsigned bits = terms::bit_length(graph[*factor].max);
    for (const unsigned exponent : {0U, bits / 2, bits * 3 / 4, bits - 1}) {
      conditions.push_back(graph.bit_and(differ, has_value(graph, *factor, Value{1} << exponent)));
    }
  }
  conditions.push_back(differ);
  if (!suspect.cuts.empty()) {
    Term all = graph.constant(1, 1);
    for (std::size_t i = 0; i < suspect.cuts.size(); ++i) {
      all = graph.bit_and(all, has_value(graph, suspect.cuts[i], suspect.values[i]));
    }
    conditions.push_back(all);
  }
  return conditions;
}

}  // namespace

bool search_input(Graph& graph, const Suspect& suspect, const Bytes& base, Steps steps,
                  const std::function<bool(Bytes)>& accepts) {
  const auto is_accepted = [&](const Query& query, const Outcome& outcome) {
    return outcome.differs() && accepts(input_from(graph, query, outcome.values, base));
  };
  const auto whole = make_query(graph, suspect.kernel, suspect.reference, kMaxWholeQuery);
  if (!whole) return false;
  if (is_accepted(*whole, decide_by_edge_values(*whole, Steps(steps, steps.left() / 4), 10'000))) {
    return true;
  }
  const std::vector<Term> conditions = conditions_for(graph, suspect);
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const auto query = whole_query(graph, conditions[i], kMaxWholeQuery);
    if (!query) continue;
    const Steps share(steps, steps.left() / (conditions.size() - i));
    if (is_accepted(*query,
                    decide_by_clauses(*query, share, variables_from(graph, *query, base)))) {
      return true;
    }
  }
  return false;
}

}  // namespace assay::solver
