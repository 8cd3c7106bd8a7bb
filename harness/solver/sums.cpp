#include "harness/solver/sums.h"

#include <queue>
#include <utility>

namespace assay::solver {
namespace {

struct Summand {
  Term term;
  Value factor;
  bool operator<(const Summand& other) const { return term < other.term; }
};

}  // namespace

void Sums::add_next(bool is_of_reference) {
  const auto term = static_cast<Term>(values_.size());
  values_.push_back({term, Term{}});
  const Node& node = (*graph_)[term];
  if (node.op != Op::add && node.op != Op::subtract) return;
  Term a = node.operands[0];
  Term b = node.operands[1];
  if (is_of_reference) {
    if ((*graph_)[b].op == Op::add) std::swap(a, b);
    Difference& element = values_[number_of(b)];
    if (node.op == Op::add && (*graph_)[b].op != Op::add && element.minuend == b)
      element = {term, a};
    return;
  }
  const Difference first = values_[number_of(a)];
  Difference second = values_[number_of(b)];
  if (node.op == Op::subtract) std::swap(second.minuend, second.subtrahend);
  if (first.minuend == second.subtrahend) {
    values_.back() = {second.minuend, first.subtrahend};
  } else if (first.subtrahend == second.minuend) {
    values_.back() = {first.minuend, second.subtrahend};
  }
}

// The newest term is opened first, so a part that both share cancels unopened.
bool Sums::are_same(Term left, Term right, Steps& steps) const {
  if (values_.at(number_of(left)) == Difference{right, Term{}}) return true;
  constexpr unsigned kTermsPerStep = 8;
  const Graph& graph = *graph_;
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
    if (steps.left() == 0) return false;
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
