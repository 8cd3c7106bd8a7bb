#include "harness/solver/cases.h"

#include <algorithm>

namespace assay::solver {

std::optional<Term> IndexCases::index_near(Term term, unsigned levels) const {
  constexpr unsigned kMaxIndexBits = 6;
  const Node& node = (*graph_)[term];
  if (node.op == Op::read && graph_->width(node.operands[1]) <= kMaxIndexBits) {
    return node.operands[1];
  }
  std::optional<Term> newest;
  for (unsigned i = 0; levels > 0 && i < operand_count(node.op); ++i) {
    newest = std::max(newest, index_near(node.operands[i], levels - 1));
  }
  return newest;
}

Term IndexCases::specialise(Term term, Term index, std::uint32_t value, Steps& steps) {
  if (std::exchange(index_, index) != index) rebuilt_.clear();
  rebuilt_.resize(std::size_t{1} << graph_->width(index));
  return rebuild(term, value, 0, steps);
}

Term IndexCases::rebuild(Term term, std::uint32_t value, unsigned depth, Steps& steps) {
  constexpr unsigned kMaxDepth = 4000;
  if (term == index_) return graph_->constant(graph_->width(term), value);
  const Node node = (*graph_)[term];
  if (const Node& index = (*graph_)[index_];
      node.op == Op::extract && index.op == Op::extract && node.operands[0] == index.operands[0] &&
      node.detail >= index.detail && node.detail + node.width <= index.detail + index.width) {
    return graph_->constant(node.width, value >> (node.detail - index.detail));
  }
  if (term < index_ || operand_count(node.op) == 0) return term;
  if (const auto done = rebuilt_[value].find(term); done != rebuilt_[value].end())
    return done->second;
  if (depth == kMaxDepth || steps.left() == 0) return term;
  steps.spend(1);
  Term operands[3] = {};
  for (unsigned i = 0; i < operand_count(node.op); ++i) {
    operands[i] = rebuild(node.operands[i], value, depth + 1, steps);
  }
  return rebuilt_[value][term] = known_(graph_->rebuild(node, operands));
}

}  // namespace assay::solver
