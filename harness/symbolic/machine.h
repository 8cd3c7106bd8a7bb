#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <vector>

#include "harness/symbolic/code.h"
#include "harness/symbolic/memory.h"
#include "harness/symbolic/ordering.h"
#include "harness/symbolic/run.h"
#include "harness/terms/evaluate.h"

namespace assay::symbolic {

// What lasts from one launch to the next.
struct Machine {
  terms::Graph graph;
  std::uint64_t instructions_left = 0;  // of single threads
  bool lockstep = false;
  bool checks_conflicts = true;
  std::atomic<std::uint64_t>* progress = nullptr;
  // The functions that stand for % and / at 128 bits, if the code has such.
  std::string wide_remainder, wide_quotient;

  Memory memory;
  Ordering ordering;
  Lines lines;
  std::uint32_t line = 0;  // of the op that is running
  std::map<std::uint64_t, Texture> textures;
  std::optional<terms::Evaluator> sample;  // the call's own input
  bool follows_sample = false;             // branches and addresses are those of that input alone
  std::vector<terms::Term> forbidden;
  std::vector<Obstacle> obstacles;  // for each of those

  Value followed(const Value& value) {
    return follows_sample && !value.is_known() ? value.like((*sample)(value.term())) : value;
  }

  // A proof must also show that no input meets the condition.
  void forbid(const Value& condition, const std::string& reason) {
    if (condition.is_known() && condition.number() == 0) return;
    forbidden.push_back(condition.in(graph));
    obstacles.push_back({line, reason});
  }
};

}  // namespace assay::symbolic
