#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/model/report.h"

namespace assay::report {

// Rows that may fail. In the patterns, `*` stands for any text and all else for itself.
struct KnownFailure {
  std::string variant;
  std::string algorithm = "*";
  std::vector<Capability> capabilities;  // empty: all
  std::string backend = "*";
  std::string device = "*";
  std::string toolkit = "*";
  std::vector<Kind> kinds;  // if any, a row with an error of another kind still fails
  std::string reason;
};

// Throws UsageError, naming the field at fault.
std::vector<KnownFailure> parse_known_failures(const std::string& text);
std::vector<KnownFailure> read_known_failures(const std::filesystem::path& path);

// Marks the rows that the list covers, and no others. Notes an entry that covers no row.
void apply_known_failures(const std::vector<KnownFailure>& list, Report& report);

}  // namespace assay::report
