#include "harness/solver/clauses.h"

#include <cadical.hpp>
#include <climits>
#include <cstdlib>
#include <initializer_list>
#include <vector>

#include "harness/solver/circuit.h"

namespace assay::solver {
namespace {

// With CaDiCaL's own tables, a gate takes about a kilobyte.
constexpr std::size_t kMaxGates = 1'000'000;
constexpr std::uint64_t kStepsPerGate = 2;

// CaDiCaL, holding the clauses of only those gates that the requirements depend on.
class Clauses : CaDiCaL::Learner {
 public:
  explicit Clauses(const Circuit& circuit) : circuit_(&circuit), variables_(circuit.size()) {
    solver_.set("quiet", 1);
    solver_.connect_learner(this);
    add({variable(kTrue)});
  }
  Clauses(const Clauses&) = delete;
  Clauses& operator=(const Clauses&) = delete;
  ~Clauses() override { solver_.disconnect_learner(); }

  void require(Literal literal) {
    add({variable(literal)});
    while (!pending_.empty()) {
      const Literal gate = pending_.back();
      pending_.pop_back();
      define(gate);
    }
  }

  Outcome::Kind solve(Steps& steps) {
    constexpr int kSatisfiable = 10;
    constexpr int kUnsatisfiable = 20;
    const std::uint64_t steps_per_conflict = 20 + used_ / 400;
    solver_.limit("conflicts", static_cast<int>(std::min<std::uint64_t>(
                                   steps.left() / steps_per_conflict, INT_MAX)));
    const int status = solver_.solve();
    steps.spend(conflicts_ * steps_per_conflict);
    return status == kSatisfiable     ? Outcome::Kind::differs
           : status == kUnsatisfiable ? Outcome::Kind::equal
                                      : Outcome::Kind::unknown;
  }

  bool value_or(Literal literal, bool otherwise) {
    if (variables_[std::abs(literal)] == 0) return otherwise;
    return (solver_.val(variables_[std::abs(literal)]) > 0) == (literal > 0);
  }

 private:
  // CaDiCaL tells its count of conflicts in no other way.
  bool learning(int /*size*/) override {
    ++conflicts_;
    return false;
  }
  void learn(int /*literal*/) override {}

  int variable(Literal literal) {
    int& number = variables_[std::abs(literal)];
    if (number == 0) {
      number = ++used_;
      pending_.push_back(std::abs(literal));
    }
    return literal < 0 ? -number : number;
  }

  void add(std::initializer_list<int> clause) {
    for (const int literal : clause) solver_.add(literal);
    solver_.add(0);
  }

  void define(Literal literal) {
    const auto& [kind, in] = circuit_->gate(literal);
    if (kind == Circuit::Kind::variable) return;
    const int out = variable(literal);
    const int a = variable(in[0]);
    const int b = variable(in[1]);
    const int c = in[2] != 0 ? variable(in[2]) : 0;
    if (kind == Circuit::Kind::conjunction) {
      add({-out, a});
      add({-out, b});
      add({out, -a, -b});
      return;
    }
    for (const int s : {1, -1}) {
      if (kind == Circuit::Kind::parity) {
        add({-out, s * a, s * b});
        add({out, s * a, -s * b});
      } else if (kind == Circuit::Kind::majority) {
        add({-s * out, s * a, s * b});
        add({-s * out, s * a, s * c});
        add({-s * out, s * b, s * c});
      } else {
        add({-s * out, -a, s * b});
        add({-s * out, a, s * c});
        add({-s * out, s * b, s * c});
      }
    }
  }

  const Circuit* circuit_;
  CaDiCaL::Solver solver_;
  std::vector<int> variables_;  // for each gate, or 0
  std::vector<Literal> pending_;
  int used_ = 0;
  std::uint64_t conflicts_ = 0;
};

}  // namespace

Outcome decide_by_clauses(const Query& query, Steps steps, std::span<const Value> preferred) {
  Circuit circuit;
  std::vector<Circuit::Word> words;
  std::vector<Literal> required;
  std::vector<std::size_t> variables;
  for (const Node& node : query.nodes) {
    const std::size_t before = circuit.size();
    circuit.add_node(query, words);
    steps.spend(1 + kStepsPerGate * (circuit.size() - before));
    if (circuit.size() > kMaxGates || steps.left() == 0) return {};
    if (node.op != Op::unknown) continue;
    variables.push_back(words.size() - 1);
    if (node.max == node.mask) continue;
    required.push_back(-circuit.less(Circuit::constant(node.width, node.max), words.back()));
  }
  const Literal same = circuit.equal(words[number_of(query.left)], words[number_of(query.right)]);
  if (same == kTrue) return {Outcome::Kind::equal};
  required.push_back(-same);

  Clauses clauses(circuit);
  for (const Literal literal : required) clauses.require(literal);
  Outcome outcome{clauses.solve(steps)};
  if (!outcome.differs()) return outcome;
  for (const std::size_t node : variables) {
    const Value otherwise = preferred.empty() ? 0 : preferred[outcome.values.size()];
    Value& value = outcome.values.emplace_back();
    for (std::size_t i = 0; i < words[node].size(); ++i) {
      value |= Value{clauses.value_or(words[node][i], (otherwise >> i & 1) != 0)} << i;
    }
  }
  return outcome;
}

}  // namespace assay::solver
