#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/check/check.h"
#include "harness/ptx/module.h"

namespace assay::mutate {

struct MutateSettings : CheckSettings {
  std::optional<std::uint64_t> most_mutants = 200;  // for each build; none for all
  std::set<std::string, std::less<>> kinds;         // none for all
  bool skips_proofs = false;
};

// What the prover makes of a survivor.
struct SurvivorProof {
  enum class Result { unknown, proved, differs };
  Result result = Result::unknown;
  std::string algorithm;
  std::vector<std::string> sizes;      // at which it is proved, or the one at which it differs
  std::map<std::string, Bytes> input;  // on which it differs, by argument
  std::string reason;                  // why it is unknown; empty if the prover was not asked
};

struct Mutant {
  std::string kind;
  std::vector<ptx::SourceLine> lines;  // its own, then those that it was inlined at
  std::string before, after;           // PTX; `after` is empty for a removal
  std::string reason;                  // why it did not run, if so
  SurvivorProof proof;
};

struct UnreachedLine {
  ptx::SourceLine source;
  std::uint64_t mutations = 0;
};

// What became of the mutants of one variant at one capability.
struct MutationScore {
  std::string variant;
  Capability capability;
  std::string toolkit;
  std::uint64_t possible = 0;               // mutations of the code that cases reach
  std::map<Kind, std::uint64_t> killed_by;  // the kind of the first error
  std::vector<Mutant> survivors, not_run;
  std::vector<UnreachedLine> unreached;

  std::uint64_t killed() const;
  std::uint64_t mutants() const { return killed() + survivors.size(); }
};

struct MutationReport {
  std::uint64_t seed = 1;
  std::string depth;
  std::vector<MutationScore> scores;
  std::vector<std::string> failures;  // variants that fail with no fault planted
  std::vector<std::string> unmet, notes;

  std::uint64_t killed() const;
  std::uint64_t mutants() const;
};

// Plants one fault at a time in each variant, and runs the cases of a check against it in the
// emulator. Throws UsageError.
MutationReport run(MutateSettings settings, const ProgressListener& progress);

std::string mutation_text(const MutationReport& report);
std::string mutation_json(const MutationReport& report);

}  // namespace assay::mutate
