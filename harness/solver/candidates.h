#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "harness/solver/query.h"
#include "harness/solver/samples.h"

namespace assay::solver {

struct Slice {
  Term term;
  std::uint8_t low;
  std::uint8_t width;
};

// The reference's values, found by what they are on the samples. Leading zeros and the sense of a
// condition are ignored. A value that is nearly always the same is left out, since samples cannot
// tell such values apart.
class Candidates {
 public:
  Candidates(const Graph& graph, const Samples& samples) : graph_(&graph), samples_(&samples) {}

  // With its halves too, since the kernel may hold it in those.
  void add(Slice slice);

  // The oldest first.
  std::vector<Slice> like(Slice slice) const;

 private:
  std::optional<std::uint64_t> signature(Slice slice, unsigned samples) const;

  const Graph* graph_;
  const Samples* samples_;
  std::unordered_multimap<std::uint64_t, Slice> slices_;
  bool has_remainders_ = false;
};

}  // namespace assay::solver
