#include "harness/solver/goals.h"

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

#include "harness/solver/clauses.h"
#include "harness/solver/inputs.h"

namespace assay::solver {
namespace {

// For an effort of 100.
constexpr std::uint64_t kStepsForAllGoals = 1'000'000;

constexpr std::size_t kMaxGoalOperations = 200;
constexpr std::size_t kMaxGoalTerms = 5 * kMaxGoalOperations;  // with constants and slices
constexpr unsigned kMaxGoalDepth = 64;
constexpr std::size_t kMaxGoals = 256;

bool is_operation(const Node& node) {
  return operand_count(node.op) > 1 && node.op != Op::concat && node.op != Op::table;
}

// Conditions that random inputs seldom meet, and at which a term's neighbours tend to go wrong.
std::vector<Term> goals_at(Graph& graph, Term term) {
  const Node node = graph[term];
  const auto [a, b, unused] = node.operands;
  const auto is = [&](Term x, Value value) {
    return graph.equal(x, graph.constant(graph.width(x), value));
  };
  const auto is_wrap_to = [&](Term x, Value value, Term whole) {
    const Term is_there = is(x, value);
    return graph.bit_and(is_there, graph.bit_not(is(whole, value)));
  };
  switch (node.op) {
    case Op::equal:
      return {term, graph.bit_not(term)};
    case Op::less: {
      const Term next = graph.add(a, graph.constant(graph.width(a), 1));
      return {graph.equal(a, b), graph.equal(next, b), term, graph.bit_not(term)};
    }
    case Op::shift_left:
    case Op::shift_right:
      return {is(b, 0), is(b, node.width - 1), is(b, node.width), is(b, graph[b].max)};
    case Op::divide:
    case Op::remainder: {
      if (!graph.is_constant(b)) return {is(b, 1), is(b, graph[b].max), graph.equal(a, b)};
      const Term rest = graph.remainder(a, b);
      return {is_wrap_to(rest, 0, a), is_wrap_to(rest, graph[b].max - 1, a)};
    }
    case Op::extract: {
      const Op source = graph[a].op;
      const bool is_carry = node.detail >= 16 && node.detail % 16 == 0 &&
                            (source == Op::add || source == Op::subtract) &&
                            (node.max == 1 || node.max < terms::ones(node.width) / 2);
      if (!is_carry) return {};
      const Term low = graph.extract(a, 0, node.detail);
      return {is(low, 0), is_wrap_to(low, 0, a), is(low, ~Value{0}), is(term, node.max),
              is(term, 0)};
    }
    default:
      return {};
  }
}

// The goals near the input, in the program's order. Threads that do the same give one goal.
std::vector<Query> find_goals(Graph& graph, Steps& steps) {
  std::vector<Query> goals;
  std::unordered_set<std::string> shapes;
  std::vector<unsigned> depths(graph.size());
  for (std::uint32_t i = 0; i < depths.size() && goals.size() < kMaxGoals && steps.left() > 0;
       ++i) {
    const Node node = graph[Term{i}];
    if (node.op == Op::unknown) depths[i] = kMaxGoalDepth + 1;
    for (unsigned j = 0; j < operand_count(node.op); ++j) {
      depths[i] = std::max(depths[i], depths[number_of(node.operands[j])] + is_operation(node));
    }
    if (depths[i] > kMaxGoalDepth) continue;
    for (const Term condition : goals_at(graph, Term{i})) {
      if (graph.is_constant(condition)) continue;
      auto query = whole_query(graph, condition, kMaxGoalTerms);
      steps.spend((query ? query->nodes.size() : kMaxGoalTerms) / 4);
      if (!query ||
          std::cmp_greater(std::ranges::count_if(query->nodes, is_operation), kMaxGoalOperations)) {
        depths[i] = kMaxGoalDepth + 1;
        break;
      }
      if (shapes.insert(shape_of(*query)).second) goals.push_back(std::move(*query));
    }
  }
  return goals;
}

bool is_common(const Query& goal) {
  Random random(1);
  for (unsigned trial = 0; trial < 16; ++trial) {
    std::vector<Value> values;
    for (const Node& node : goal.nodes) {
      if (node.op == Op::unknown) values.push_back(random_value(node, random));
    }
    if (refutes(goal, values)) return true;
  }
  return false;
}

}  // namespace

solve::SolvedInputs solve_goals(const solve::GoalSearch& search) {
  Graph graph;
  load(search.program, graph);
  Steps steps(kStepsForAllGoals / 100 * search.effort);
  Steps finding(steps, steps.left() / 4);
  std::vector<Query> open = find_goals(graph, finding);
  std::erase_if(open, is_common);

  solve::SolvedInputs solved{.goals = static_cast<std::uint32_t>(open.size())};
  const auto settles = [&](const Query& goal, std::uint64_t limit) {
    const auto meets = [&](const Bytes& input) {
      return refutes(goal, variables_from(graph, goal, input));
    };
    if (std::ranges::none_of(solved.inputs, meets)) {
      const Outcome outcome =
          decide_by_clauses(goal, Steps(steps, limit), variables_from(graph, goal, search.input));
      if (outcome.is_equal()) ++solved.impossible;
      if (!outcome.differs()) return outcome.is_equal();
      Bytes input = input_from(graph, goal, outcome.values, search.input);
      if (!meets(input)) return false;
      solved.inputs.push_back(std::move(input));
    }
    ++solved.met;
    return true;
  };
  // A hard goal must not take the steps of the easy ones after it.
  for (const unsigned share : {32, 4}) {
    const std::uint64_t limit = (steps.spent() + steps.left()) / share;
    std::erase_if(open, [&](const Query& goal) { return settles(goal, limit); });
  }
  return solved;
}

}  // namespace assay::solver
