#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/base/parallel.h"
#include "harness/model/report.h"
#include "harness/plan/options.h"

namespace assay {

// What every command that builds and runs code is told.
struct RunSettings {
  FileOptions options;             // those on the command line
  std::optional<Backend> backend;  // none: the emulator, and a GPU if there is one
  std::string devices;             // "0,1" or "all"; empty for the first
  std::vector<std::string> nvccs, nvcc_flags;
  unsigned jobs = available_cores();
  bool filters_conflicts = true;  // which changes the order of threads that a seed gives
  std::uint64_t seed = 1;
  std::optional<double> timeout_seconds;
};

struct Bundle;

// What is done about each failure.
struct DiagnoseSettings {
  std::string version;  // of assay
  std::string folder = "assay-failures";
  bool is_not_saved = false;
  bool is_not_shrunk = false;
};

using EntryName = std::pair<std::string, std::string>;  // a variant and an algorithm

// A further round of a check, which runs only these entry points and starts no Job after its time.
struct FurtherRound {
  std::set<EntryName> entries;
  std::chrono::steady_clock::time_point deadline;
};

struct CheckSettings : RunSettings {
  std::vector<std::string> paths;  // none: the built-in suite
  Depth depth = Depth::standard;
  std::vector<std::string> filters;
  std::vector<std::string> vector_files;
  // If they are given, this is the one algorithm to check, and these are its only cases.
  std::string given_algorithm;
  std::vector<Case> given_cases;
  Shard shard;
  bool fails_fast = false;
  bool draws_fresh_inputs = false;       // as --for does
  std::shared_ptr<const Bundle> bundle;  // in place of paths and compilers
  std::optional<DiagnoseSettings> diagnose;
  std::optional<FurtherRound> round;
};

struct ProgramSettings : RunSettings {
  std::vector<std::string> sources, arguments;
  std::optional<std::string> expected_output;  // a regular expression
  std::vector<int> skip_statuses;
};

// Any thread may call it.
using ProgressListener =
    std::function<void(std::size_t done, std::size_t total, const std::string& what)>;

std::string_view name_of(Depth depth);

}  // namespace assay
