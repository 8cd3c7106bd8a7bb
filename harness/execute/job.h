#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "harness/contracts/compare.h"
#include "harness/execute/accepted.h"
#include "harness/model/build.h"
#include "harness/model/protocol.h"

namespace assay {

// Cases for an entry point, called in order in one process.
struct EntryCalls {
  const Contract* contract = nullptr;
  std::vector<Case> cases;
  SearchRules search;
  bool stops_at_failure = false;
  bool compares_outputs = true;
  bool keeps_last_outputs = false;
  std::uint64_t timed_repeats = 0;  // of the last case, if all before it have passed
  bool stops_at_interrupt = false;
};

struct ProgramHistory;

// A program with its own main(), which judges itself.
struct WholeProgram {
  std::vector<std::string> arguments;          // with its name
  std::optional<std::string> expected_output;  // a regular expression
  std::vector<int> skip_statuses;
  ProgramHistory* history = nullptr;
  std::function<void(const std::string&)> tell_progress;
};

// Work for one build on one backend. Session makes it.
struct Job {
  LoadRequest load;
  RegisterSource registers;
  bool is_debug_build = false;
  std::vector<Accepted> accepted;
  std::uint64_t seed = 1;
  std::optional<double> timeout_seconds;  // for each case
  // Others of its build may have to follow it one by one, which would leave a GPU idle at the end.
  bool goes_first = false;
  std::variant<EntryCalls, WholeProgram> work;

  EntryCalls& calls() { return std::get<EntryCalls>(work); }
  const EntryCalls& calls() const { return std::get<EntryCalls>(work); }
};

struct JobResult {
  // The first of the load request's, and those of the rest for which the run would be the same.
  std::vector<Capability> capabilities;
  std::vector<Finding> findings;  // folded; each names the first case that showed it
  std::uint64_t cases = 0;        // how many ran
  std::uint64_t launches = 0;
  std::set<std::string> suspect_kernels;  // the symbols launched by a program, or by failed cases
  std::vector<std::size_t> undecided_cases;   // some of those with findings that need a -G build
  std::optional<std::size_t> first_failure;   // in EntryCalls::cases
  std::string cannot_run;                     // why some case was not judged
  std::string waived;                         // why a program said that it does not apply
  std::vector<double> seconds;                // of the timed repeats
  std::vector<std::set<std::string>> faults;  // for each case that ran, fault_name of its errors
  std::vector<std::string> probed;  // for each case that ran, the probe's record if it ended
  std::vector<Bytes> last_outputs;  // if they were asked for, and the last call ended
  std::uint64_t instructions = 0;   // of a program's warps, in the emulator
  bool lacked_gpu_memory = false;   // before any error
  UlpErrors ulp_errors;
  Goals goals;
  FreshInputs fresh_inputs;
};

// Equal for findings that fold into one.
std::string fault_name(const Finding& finding);

// Warp instructions, for a call that a plain kernel makes in `cost` of them with one thread.
std::uint64_t hang_budget_for(double cost, bool is_debug_build);

// Once something has gone wrong, runtime errors that the host code took notice of, and undefined
// bytes that it copied, are likely causes and no longer harmless.
void add_likely_causes(std::vector<Finding> undefined_copies, std::vector<Finding>& findings);

}  // namespace assay
