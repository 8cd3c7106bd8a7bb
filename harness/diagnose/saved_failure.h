#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/diagnose/shrink.h"
#include "harness/model/report.h"

namespace assay::diagnose {

// All that it takes to show a failure again, but the source itself.
struct SavedFailure {
  std::string version;  // of assay
  Kind kind = Kind::mismatch;
  std::string message;

  std::string variant, algorithm;
  std::string file;  // from the folder that the check ran in
  bool is_in_suite = false;
  std::vector<std::pair<std::string, std::string>> options;  // a file's, from the command line
  std::vector<std::string> nvcc_flags;
  std::map<std::string, std::string> source_hashes;
  std::string toolkit;
  bool is_debug_build = false;
  bool filters_conflicts = true;

  Capability capability;
  Backend backend = Backend::emulator;
  std::string device;
  std::uint64_t seed = 1;
  std::optional<double> timeout_seconds;
  Calls calls;
};

std::string to_text(const SavedFailure& failure);

// Throws UsageError, with the path and the cause.
SavedFailure read_failure(const std::filesystem::path& path);

// Equal for the same calls to the same variant, at whichever capability.
std::string file_name_of(const SavedFailure& failure);

}  // namespace assay::diagnose
