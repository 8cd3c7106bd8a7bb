#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/base/random.h"
#include "harness/terms/graph.h"

namespace assay::solver {

using terms::Graph;
using terms::Node;
using terms::Op;
using terms::Term;
using terms::Value;

// Are two terms equal? They are copied out of their graph down to cuts, which become variables:
// nodes of Op::unknown, numbered by `detail`, that take any value within their `max` and `mask`.
struct Query {
  std::vector<Node> nodes;
  Term left{};
  Term right{};
  std::vector<Term> variables;  // the graph's term for each

  const Node& operator[](Term term) const { return nodes[number_of(term)]; }
};

struct Outcome {
  enum class Kind : std::uint8_t { unknown, equal, differs };
  Kind kind = Kind::unknown;
  std::vector<Value> values;  // of the variables, if the terms differ

  bool is_known() const { return kind != Kind::unknown; }
  bool is_equal() const { return kind == Kind::equal; }
  bool differs() const { return kind == Kind::differs; }
};

// Inputs and unknown terms are always cuts. Empty if it takes more than `limit` nodes.
std::optional<Query> make_query(const Graph& graph, Term left, Term right, std::size_t limit,
                                const std::function<bool(Term)>& is_cut = {});

// The same for queries that differ only in which terms their variables stand for.
std::string shape_of(const Query& query);

// The value of every node.
std::vector<Value> values_of(const Query& query, std::span<const Value> variables);

// Whether the values are within their bounds, and the two terms differ on them.
bool refutes(const Query& query, std::span<const Value> variables);

// A value within a node's bounds: at random, or of words such as 0, 1 and 2^32 - 1.
Value random_value(const Node& node, Random& random);
Value edge_value(const Node& node, Random& random);
// Mostly all ones or all zeros, as `run` says: a long carry needs many such words in a row.
Value run_value(const Node& node, Random& random, std::uint64_t run);

// The operation that a term extends, slices or starts with.
Term core_of(const Graph& graph, Term term);

// Whether it multiplies or divides, which clauses are bad at.
bool is_arithmetic(const Query& query);

}  // namespace assay::solver
