#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/plan/session.h"
#include "harness/prove/trusted_side.h"
#include "harness/solve/solve.h"

namespace assay::prove {

// What became of one entry point of one build, at one choice of sizes.
struct Attempt {
  enum class Result { proved, fails, not_proved };
  Result result = Result::not_proved;
  std::vector<Capability> capabilities;  // those of the Job's that it speaks for
  // If it fails: the cases that were run, and what they showed.
  std::vector<Case> cases;
  JobResult failure;
  Finding obstacle;  // if it is not proved
};

// Any thread may call it.
class Prover {
 public:
  // `effort` scales the solver's budget, in percent.
  Prover(Session& session, std::uint32_t effort) : session_(session), effort_(effort) {}

  // The Job is for the emulator, and its cases play no part. Throws CannotRun if a part is missing.
  Attempt attempt(const Variant& variant, const Job& job, const Sizes& sizes);

 private:
  class Question;

  // Made once, however many threads and builds ask.
  template <class T>
  struct Shared {
    std::mutex mutex;
    std::optional<T> value;
  };

  const TrustedSide& trusted_side(const Variant& variant, const Contract& contract,
                                  const Call& call, const Sizes& sizes);
  const solve::Answer& answer_to(const solve::Comparison& comparison);

  Session& session_;
  const std::uint32_t effort_;
  std::mutex mutex_;
  bool has_solver_ = false;
  std::map<std::pair<const Contract*, Sizes>, Shared<TrustedSide>> trusted_;
  std::map<std::string, Shared<solve::Answer>> answers_;  // by digest
};

}  // namespace assay::prove
