#pragma once

#include <vector>

#include "harness/solver/query.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// Compares terms as sums, or as xors, in whatever order they were added.
class Sums {
 public:
  explicit Sums(const Graph& graph) : graph_(&graph) {}

  // To be called for each term in turn.
  void add_next(bool is_of_reference);

  // False says nothing.
  bool are_same(Term left, Term right, Steps& steps) const;

 private:
  // Term{} stands for 0.
  struct Difference {
    Term minuend;
    Term subtrahend;
    bool operator==(const Difference&) const = default;
  };

  const Graph* graph_;
  // Each term's value. An element of the reference's running sum is the difference of two prefixes,
  // and so is any run of elements that the kernel adds up. That makes a scan's proof linear.
  std::vector<Difference> values_;
};

}  // namespace assay::solver
