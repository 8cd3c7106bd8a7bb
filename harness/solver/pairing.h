#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "harness/solve/solve.h"
#include "harness/solver/decide.h"
#include "harness/solver/query.h"
#include "harness/solver/samples.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// A pair of terms that agree on the samples, and that was not proved.
struct Suspect {
  Term kernel{};
  Term reference{};
  solve::Difference difference;
  std::vector<Term> cuts;  // with values on which the two differ, if any were found
  std::vector<Value> values;
  bool is_open = false;  // more steps might prove it
};

// Replaces each term, as it is made, by an older one that is provably equal. What is built on
// equal terms is then the same term, so every proof is about a few operations.
class Pairing {
 public:
  // Once pairs that failed have taken `Limits::wasted` steps, the rest get few.
  struct Limits {
    std::uint64_t per_pair;
    std::uint64_t wasted;
  };

  Pairing(Graph& graph, Samples& samples, QueryCache& cache, Steps& steps, Limits limits);

  Term replace(Term term, std::uint32_t line);
  // The terms so far were the reference's.
  void start_kernel() { in_kernel_ = true; }

  // Whether two outputs are equal. Unlike `replace`, it also tries what samples cannot tell apart.
  bool prove_output(Term kernel, Term reference);

  const std::vector<Suspect>& suspects() const { return suspects_; }

 private:
  struct Slice {
    Term term;
    std::uint8_t low;
    std::uint8_t width;
  };
  struct State {
    Term replacement{};
    bool is_seen = false;
    // The most pairs that failed on a path to this term, since the last that was proved.
    std::uint8_t failures = 0;
  };

  void update();
  State& state(Term term) { return states_[number_of(term)]; }
  std::optional<std::uint64_t> signature(Slice slice) const;
  void offer(Slice slice);
  bool has_candidates(Slice slice) const;
  std::optional<Term> find_equal(Slice slice);
  bool prove(Term kernel, Term reference);

  Graph* graph_;
  Samples* samples_;
  QueryCache* cache_;
  Steps* steps_;
  Limits limits_;
  std::uint64_t wasted_ = 0;
  bool in_kernel_ = false;
  std::uint32_t line_ = 0;
  std::vector<State> states_;
  std::unordered_multimap<std::uint64_t, Slice> candidates_;
  std::vector<Suspect> suspects_;
  std::set<std::pair<Term, Term>> failed_;
};

}  // namespace assay::solver
