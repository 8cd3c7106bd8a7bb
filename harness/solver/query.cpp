#include "harness/solver/query.h"

#include <algorithm>
#include <unordered_map>

namespace assay::solver {
namespace {

Value within_bounds(const Node& node, Value value) {
  value &= node.mask;
  return value <= node.max ? value : value % (node.max + 1) & node.mask;
}

}  // namespace

std::optional<Query> make_query(const Graph& graph, Term left, Term right, std::size_t limit,
                                const std::function<bool(Term)>& is_cut) {
  Query query;
  std::unordered_map<Term, Term> copies;
  std::vector<Term> pending{right, left};
  while (!pending.empty()) {
    const Term term = pending.back();
    if (copies.contains(term)) {
      pending.pop_back();
      continue;
    }
    if (query.nodes.size() >= limit || pending.size() > 3 * limit) return std::nullopt;
    Node node = graph[term];
    if (node.op == Op::input || node.op == Op::unknown || (is_cut && is_cut(term))) {
      node = {.max = node.max,
              .mask = node.mask,
              .detail = static_cast<std::uint32_t>(query.variables.size()),
              .op = Op::unknown,
              .width = node.width};
      query.variables.push_back(term);
    }
    for (unsigned i = 0; i < operand_count(node.op); ++i) {
      if (const auto copy = copies.find(node.operands[i]); copy != copies.end()) {
        node.operands[i] = copy->second;
      } else {
        pending.push_back(node.operands[i]);
      }
    }
    if (pending.back() != term) continue;
    copies[term] = static_cast<Term>(query.nodes.size());
    query.nodes.push_back(node);
  }
  query.left = copies.at(left);
  query.right = copies.at(right);
  return query;
}

std::string shape_of(const Query& query) {
  std::string shape;
  const auto append = [&](const auto& field) {
    shape.append(reinterpret_cast<const char*>(&field), sizeof field);
  };
  append(query.left);
  append(query.right);
  for (const Node& node : query.nodes) {
    append(node.op);
    append(node.width);
    append(node.detail);
    append(node.operands);
    // The bounds of the others follow from these.
    if (operand_count(node.op) == 0) {
      append(node.max);
      append(node.mask);
    }
  }
  return shape;
}

std::vector<Value> values_of(const Query& query, std::span<const Value> variables) {
  std::vector<Value> values(query.nodes.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Node& node = query.nodes[i];
    const auto operand = [&](unsigned j) { return values[number_of(node.operands[j])]; };
    if (node.op == Op::constant) {
      values[i] = node.max;
    } else if (node.op == Op::unknown) {
      values[i] = variables[node.detail];
    } else if (node.op == Op::read) {
      Term cell = node.operands[0];
      while (query[cell].op == Op::table) {
        cell = query[cell].operands[operand(1) >> (query[cell].detail - 1) & 1];
      }
      values[i] = values[number_of(cell)];
    } else {
      values[i] = apply(node.op, node.width, node.detail, operand(0), operand(1), operand(2));
    }
  }
  return values;
}

bool refutes(const Query& query, std::span<const Value> variables) {
  for (const Node& node : query.nodes) {
    if (node.op != Op::unknown) continue;
    if (within_bounds(node, variables[node.detail]) != variables[node.detail]) return false;
  }
  const std::vector<Value> values = values_of(query, variables);
  return values[number_of(query.left)] != values[number_of(query.right)];
}

Value random_value(const Node& node, Random& random) {
  const Value high = node.width > 64 ? Value{random.next()} << 64 : 0;
  return within_bounds(node, high | random.next());
}

Value edge_value(const Node& node, Random& random) {
  constexpr std::uint32_t kWords[] = {0, 0, 0, ~0U, ~0U, ~0U, 1, 2, 0x7fffffff, 0x80000000, ~1U};
  if (random.below(8) == 0) return within_bounds(node, node.max - random.below(2));
  Value value = 0;
  for (unsigned low = 0; low < node.width; low += 32) {
    const std::uint64_t choice = random.below(std::size(kWords) + 3);
    value |= Value{choice < std::size(kWords) ? kWords[choice] : random.next() >> 32} << low;
  }
  return within_bounds(node, value);
}

Value run_value(const Node& node, Random& random, std::uint64_t run) {
  if (random.below(5) == 0) return edge_value(node, random);
  return mix_bits(run) % 2 == 0 ? 0 : within_bounds(node, node.max);
}

Term core_of(const Graph& graph, Term term) {
  const Node& node = graph[term];
  if (node.op != Op::concat && node.op != Op::extract) return term;
  return core_of(graph, node.operands[graph.is_constant(node.operands[0]) ? 1 : 0]);
}

bool is_arithmetic(const Query& query) {
  return std::ranges::any_of(query.nodes, [](const Node& node) {
    return node.op == Op::multiply || node.op == Op::divide || node.op == Op::remainder;
  });
}

}  // namespace assay::solver
