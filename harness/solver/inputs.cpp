#include "harness/solver/inputs.h"

namespace assay::solver {
namespace {

// Calls `visit` with each input byte's variable, its place in that, and its place in the input.
template <class Visit>
void for_each_input_byte(const Graph& graph, const Query& query, std::size_t size, Visit visit) {
  for (std::size_t i = 0; i < query.variables.size(); ++i) {
    const Node& node = graph[query.variables[i]];
    const std::uint64_t first = std::uint64_t{8} * node.detail;
    for (unsigned byte = 0; node.op == Op::input && byte < 8 && first + byte < size; ++byte) {
      visit(i, 8 * byte, first + byte);
    }
  }
}

}  // namespace

std::vector<Value> variables_from(const Graph& graph, const Query& query, ByteView input) {
  std::vector<Value> variables(query.variables.size());
  for_each_input_byte(graph, query, input.size(), [&](std::size_t i, unsigned low, std::size_t at) {
    variables[i] |= Value{input[at]} << low;
  });
  return variables;
}

Bytes input_from(const Graph& graph, const Query& query, std::span<const Value> variables,
                 Bytes rest) {
  for_each_input_byte(graph, query, rest.size(), [&](std::size_t i, unsigned low, std::size_t at) {
    rest[at] = variables[i] >> low;
  });
  return rest;
}

std::optional<Query> whole_query(const Graph& graph, Term condition, std::size_t limit) {
  return make_query(graph, condition, Term{}, limit);
}

}  // namespace assay::solver
