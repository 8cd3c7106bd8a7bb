#include "harness/terms/evaluate.h"

#include <utility>

#include "harness/base/random.h"

namespace assay::terms {

Term cell_of(const Graph& graph, Term table, Value index) {
  while (graph[table].op == Op::table) {
    table = graph[table].operands[index >> (graph[table].detail - 1) & 1];
  }
  return table;
}

Evaluator::Evaluator(const Graph& graph, Bytes input, std::uint64_t seed)
    : graph_(&graph), input_(std::move(input)), seed_(seed) {}

Value Evaluator::operator()(Term term) {
  while (values_.size() <= number_of(term)) {
    values_.push_back(compute((*graph_)[static_cast<Term>(values_.size())]));
  }
  return values_[number_of(term)];
}

Value Evaluator::compute(const Node& node) const {
  const auto operand = [&](unsigned i) { return values_[number_of(node.operands[i])]; };
  switch (node.op) {
    case Op::constant:
      return node.max;
    case Op::input: {
      Value word = 0;
      const std::uint64_t first = std::uint64_t{8} * node.detail;
      for (unsigned i = 0; i < 8 && first + i < input_.size(); ++i) {
        word |= Value{input_[first + i]} << 8 * i;
      }
      return word;
    }
    case Op::unknown: {
      const std::uint64_t low = derive_seed(seed_, node.detail);
      return (Value{mix_bits(low)} << 64 | low) & ones(node.width);
    }
    case Op::read:
      return values_[number_of(cell_of(*graph_, node.operands[0], operand(1)))];
    default:
      return apply(node.op, node.width, node.detail, operand(0), operand(1), operand(2));
  }
}

}  // namespace assay::terms
