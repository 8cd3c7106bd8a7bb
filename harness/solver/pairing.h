#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "harness/solve/solve.h"
#include "harness/solver/candidates.h"
#include "harness/solver/cases.h"
#include "harness/solver/decide.h"
#include "harness/solver/query.h"
#include "harness/solver/samples.h"
#include "harness/solver/steps.h"
#include "harness/solver/sums.h"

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
  // Once pairs that failed have taken `wasted` steps in a row, the rest get few.
  struct Limits {
    std::uint64_t per_pair;
    std::uint64_t wasted;
  };

  Pairing(Graph& graph, Samples& samples, QueryCache& cache, Steps& steps, Limits limits);
  Pairing(const Pairing&) = delete;
  Pairing& operator=(const Pairing&) = delete;

  Term replace(Term term, std::uint32_t line);
  // The terms so far were the reference's.
  void start_kernel() { in_kernel_ = true; }

  // Whether two outputs are equal. Unlike `replace`, it also tries what samples cannot tell apart.
  bool prove_output(Term kernel, Term reference);

  const std::vector<Suspect>& suspects() const { return suspects_; }

 private:
  struct State {
    Term replacement{};
    bool is_seen = false;
    // The most terms that failed to pair on a path to this one, since the last that paired.
    std::uint8_t failures = 0;
    bool is_unreduced = false;  // it is made of a value that may hold a modulus
  };
  // In the order that they are tried.
  enum class Effort : std::uint8_t { brief, full };

  void update();
  State& state(Term term) { return states_[number_of(term)]; }
  Term settle(Term term, Term replacement);
  Term term_of(Slice slice, unsigned width);
  std::optional<Value> modulus_of(Term term) const;

  std::optional<Term> find_equal(Slice slice);
  std::optional<Term> find_equal_halves(Term term);
  std::optional<Term> pair_half_of_remainder(Term half, Slice candidate);
  std::optional<Term> pair_with_remainder(Term kernel, Term remainder);
  bool prove(Term kernel, Term reference, Effort effort);
  bool prove_by_cases(Term kernel, Term reference, Steps& steps);

  Graph* graph_;
  Samples* samples_;
  QueryCache* cache_;
  Steps* steps_;
  Limits limits_;
  Candidates candidates_;
  Sums sums_;
  IndexCases cases_;
  std::uint64_t wasted_ = 0;
  bool in_kernel_ = false;
  std::uint32_t line_ = 0;
  std::vector<State> states_;
  std::vector<Suspect> suspects_;
  std::set<std::pair<Term, Term>> failed_;
  std::unordered_map<Term, std::pair<Term, Term>> halves_;  // the kernel's latest, of a remainder
  std::unordered_map<Term, std::pair<Term, Term>> unreduced_;  // its replacement, and what it was
  std::unordered_set<Term> always_cut_;
};

}  // namespace assay::solver
