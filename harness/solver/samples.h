#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "harness/base/bytes.h"
#include "harness/solver/query.h"

namespace assay::solver {

// The value of every term of a growing graph, on a few inputs. The later ones are of edge words.
class Samples {
 public:
  Samples(const Graph& graph, unsigned count) : graph_(&graph), count_(count) {}

  unsigned count() const { return count_; }
  unsigned random_count() const { return std::min(32U, count_ - count_ / 4); }
  // Evaluates the terms that were made since the last call.
  void update();

  Value operator()(Term term, unsigned sample) const {
    const std::uint64_t* row = rows_[number_of(term)];
    return graph_->width(term) <= 64 ? row[sample]
                                     : Value{row[count_ + sample]} << 64 | row[sample];
  }

  Bytes input(unsigned sample, std::uint64_t size) const;

 private:
  std::uint64_t input_word(unsigned sample, std::uint64_t index) const;
  Value compute(const Node& node, unsigned sample) const;

  const Graph* graph_;
  unsigned count_;
  std::vector<const std::uint64_t*> rows_;
  std::deque<std::vector<std::uint64_t>> blocks_;  // one vector would need twice the room to grow
};

}  // namespace assay::solver
