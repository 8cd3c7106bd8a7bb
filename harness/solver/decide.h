#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "harness/solver/query.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// Tries random values and edge words. It never says that the two are equal.
Outcome decide_by_edge_values(const Query& query, Steps steps, unsigned trials);

// Tries each method in turn, the cheapest first.
Outcome decide(const Query& query, Steps steps);

// A round of a hash asks what the round before it asked.
class QueryCache {
 public:
  // A query that was left unknown is tried again only with more steps.
  const Outcome& decide(const Query& query, Steps steps);

  std::uint64_t queries() const { return queries_; }
  std::uint64_t distinct_queries() const { return entries_.size(); }

 private:
  struct Entry {
    Outcome outcome;
    std::uint64_t allowed = 0;
  };

  std::unordered_map<std::string, Entry> entries_;
  std::uint64_t queries_ = 0;
};

}  // namespace assay::solver
