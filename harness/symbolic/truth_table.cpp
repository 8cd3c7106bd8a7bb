#include "harness/symbolic/truth_table.h"

#include <utility>

#include "harness/terms/choices.h"

namespace assay::symbolic {
namespace {

constexpr unsigned kIndexBits = 8;

template <class Test>
TruthTable tabulate(const terms::Choices& choices, Test test) {
  TruthTable table{choices.index};
  for (std::size_t i = 0; i < choices.values.size(); ++i)
    (test(choices.values[i]) ? table.holds : table.fails).set(i);
  return table;
}

}  // namespace

std::optional<TruthTable> table_of_comparison(terms::Graph& graph, terms::Term condition) {
  const terms::Node node = graph[condition];
  const bool compares = node.op == terms::Op::equal || node.op == terms::Op::less;
  if (!compares && node.op != terms::Op::bit_xor) return std::nullopt;
  const std::optional<terms::Value> first = graph.value_of(node.operands[0]);
  const std::optional<terms::Value> second = graph.value_of(node.operands[1]);
  const terms::Term varying = node.operands[first ? 1 : 0];
  if ((!first && !second) || graph.width(varying) > 64) return std::nullopt;
  if (!compares) {
    std::optional<TruthTable> table = table_of_comparison(graph, varying);
    if (table && (first ? first : second) == 1) std::swap(table->holds, table->fails);
    return table;
  }
  const std::optional<terms::Choices> choices = terms::choices_of(graph, varying, kIndexBits);
  if (!choices) return std::nullopt;
  return tabulate(*choices, [&](terms::Value value) {
    return terms::apply(node.op, 1, 0, first.value_or(value), second.value_or(value), 0) != 0;
  });
}

TruthTable table_of_condition(terms::Graph& graph, terms::Term condition) {
  if (const std::optional<TruthTable> table = table_of_comparison(graph, condition)) return *table;
  return tabulate(terms::choices_of(graph, condition, 1).value(),
                  [](std::uint64_t value) { return value != 0; });
}

}  // namespace assay::symbolic
