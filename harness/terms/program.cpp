// A term is stored as: its operation and width; its line; then a constant's four words, or else its
// detail and its operands.
#include "harness/terms/program.h"

#include <stdexcept>

#include "harness/terms/evaluate.h"

namespace assay::terms {
namespace {

// `places` comes with 1 for each term to keep, and leaves with each one's place in the program.
Program save_marked(const Graph& graph, std::vector<std::uint32_t>& places) {
  Program program;
  std::vector<std::uint32_t>& words = program.nodes;
  std::uint32_t saved = 0;
  for (std::uint32_t number = 0; number < graph.size(); ++number) {
    if (places[number] == 0) continue;
    places[number] = saved++;
    const Node& node = graph[Term{number}];
    words.push_back(static_cast<std::uint32_t>(node.op) << 8 | node.width);
    words.push_back(node.line);
    if (node.op == Op::constant) {
      for (unsigned low = 0; low < kMaxWidth; low += 32) words.push_back(node.max >> low);
      continue;
    }
    words.push_back(node.detail);
    for (unsigned i = 0; i < operand_count(node.op); ++i) {
      words.push_back(places[number_of(node.operands[i])]);
    }
  }
  return program;
}

Term input_word(Graph& graph, std::uint64_t first, std::span<const Term> inputs) {
  if (first >= inputs.size()) return graph.input(first, 8);
  Term bytes[8];
  for (unsigned i = 0; i < 8; ++i) {
    bytes[i] = first + i < inputs.size() ? inputs[first + i] : graph.input(first + i);
  }
  return graph.concat(bytes);
}

}  // namespace

Program save(const Graph& graph, std::span<const Term> outputs, std::span<const Term> forbidden) {
  std::vector<std::uint32_t> places(graph.size());
  for (const Term term : outputs) places[number_of(term)] = 1;
  for (const Term term : forbidden) places[number_of(term)] = 1;
  for (std::uint32_t number = graph.size(); number-- > 0;) {
    const Node& node = graph[Term{number}];
    if (places[number] == 0) continue;
    for (unsigned i = 0; i < operand_count(node.op); ++i) places[number_of(node.operands[i])] = 1;
  }
  Program program = save_marked(graph, places);
  for (const Term term : outputs) program.outputs.push_back(places[number_of(term)]);
  for (const Term term : forbidden) program.forbidden.push_back(places[number_of(term)]);
  return program;
}

Program save_all(const Graph& graph) {
  std::vector<std::uint32_t> places(graph.size(), 1);
  return save_marked(graph, places);
}

Loaded load(const Program& program, Graph& graph, std::span<const Term> inputs,
            const std::function<Term(Term, std::uint32_t line)>& replace) {
  std::vector<Term> built;
  std::size_t at = 0;
  const auto next = [&] { return program.nodes.at(at++); };
  const auto current = [&](std::uint32_t place) {
    const Term term = built.at(place);
    return replace ? replace(term, graph[term].line) : term;
  };
  while (at < program.nodes.size()) {
    const std::uint32_t kind = next();
    Node node{.op = static_cast<Op>(kind >> 8), .width = static_cast<std::uint8_t>(kind)};
    node.line = next();
    if (node.op == Op::constant) {
      for (unsigned low = 0; low < kMaxWidth; low += 32) node.max |= Value{next()} << low;
    } else {
      node.detail = next();
    }
    for (unsigned i = 0; i < operand_count(node.op); ++i) node.operands[i] = current(next());
    graph.set_line(node.line);
    const Term term = node.op == Op::unknown ? graph.unknown(node.width)
                      : node.op == Op::input
                          ? input_word(graph, std::uint64_t{8} * node.detail, inputs)
                          : graph.rebuild(node, node.operands);
    built.push_back(replace ? replace(term, node.line) : term);
  }
  Loaded loaded;
  for (const std::uint32_t place : program.outputs) loaded.outputs.push_back(current(place));
  for (const std::uint32_t place : program.forbidden) loaded.forbidden.push_back(current(place));
  return loaded;
}

Bytes evaluate(const Program& program, ByteView input, std::uint64_t seed) {
  Graph graph(UINT32_MAX);
  const Loaded loaded = load(program, graph);
  Evaluator value(graph, Bytes(input.begin(), input.end()), seed);
  Bytes bytes;
  for (const Term output : loaded.outputs) bytes.push_back(value(output));
  return bytes;
}

}  // namespace assay::terms
