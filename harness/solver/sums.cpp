#include "harness/solver/sums.h"

#include <queue>

namespace assay::solver {
namespace {

struct Summand {
  Term term;
  Value factor;
  bool operator<(const Summand& other) const { return term < other.term; }
};

}  // namespace

bool is_same_sum(const Graph& graph, Term left, Term right, Steps& steps) {
  constexpr unsigned kTermsPerStep = 16;
  const bool is_xor = graph[left].op == Op::bit_xor || graph[right].op == Op::bit_xor;
  const Value all = terms::ones(graph.width(left));
  std::priority_queue<Summand> open;
  Value constant = 0;
  const auto push = [&](Term term, Value factor) {
    if (!graph.is_constant(term)) return open.push({term, factor});
    constant = is_xor ? constant ^ graph[term].max : constant + factor * graph[term].max;
  };
  push(left, 1);
  push(right, all);
  for (std::uint64_t opened = 1; !open.empty(); ++opened) {
    if (opened % kTermsPerStep == 0) steps.spend(1);
    const Term term = open.top().term;
    Value factor = 0;
    for (; !open.empty() && open.top().term == term; open.pop()) factor += open.top().factor;
    factor &= is_xor ? 1 : all;
    if (factor == 0) continue;
    const Node& node = graph[term];
    const auto [a, b, unused] = node.operands;
    if (node.op == (is_xor ? Op::bit_xor : Op::add)) {
      push(a, factor);
      push(b, factor);
    } else if (!is_xor && node.op == Op::subtract) {
      push(a, factor);
      push(b, -factor);
    } else if (!is_xor && node.op == Op::multiply && graph.is_constant(b)) {
      push(a, factor * graph[b].max);
    } else {
      return false;
    }
  }
  return (constant & all) == 0;
}

}  // namespace assay::solver
