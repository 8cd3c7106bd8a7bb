#pragma once

#include <functional>

#include "harness/cli/command.h"
#include "harness/cli/report_options.h"
#include "harness/plan/settings.h"

namespace assay::cli {

// These declare groups of options. The settings must outlive the Command.
void declare_file_options(Command& command, FileOptions& options);
void declare_compiler_options(Command& command, RunSettings& settings);
// Both of the above, and where and how long to run.
void declare_run_options(Command& command, RunSettings& settings);
// The files, --depth and --filter.
void declare_variant_options(Command& command, CheckSettings& settings);
// Those, and --vectors.
void declare_case_options(Command& command, CheckSettings& settings);
void declare_shard_option(Command& command, CheckSettings& settings);
// How failures are shrunk and saved.
void declare_failure_options(Command& command, CheckSettings& settings);

// The files that the command line names as inputs, with those of `more`.
std::vector<std::string> inputs_of(const RunSettings& settings, std::vector<std::string> more);
std::vector<std::string> inputs_of(const CheckSettings& settings);

// Makes a report, with the command line and the time that it took, and publishes it.
ExitStatus run_and_report(ReportOptions& options, const std::vector<std::string>& inputs,
                          const std::function<Report()>& make_report);

}  // namespace assay::cli
