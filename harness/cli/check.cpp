#include "harness/check/check.h"

#include <fmt/core.h>

#include <memory>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/check/soak.h"
#include "harness/cli/commands.h"
#include "harness/cli/progress.h"
#include "harness/cli/run_options.h"
#include "harness/diagnose/coverage.h"
#include "harness/plan/bundle_variants.h"

namespace assay::cli {
namespace {

struct CheckArguments {
  CheckSettings settings;
  ReportOptions report;
  std::string bundle;
  std::optional<diagnose::Coverage> coverage;
  std::optional<double> soak_seconds;
};

ExitStatus run_check(CheckArguments& arguments) {
  if (arguments.coverage && arguments.settings.backend == Backend::gpu)
    throw UsageError("--coverage needs the emulator, which --backend gpu leaves out");
  if (!arguments.bundle.empty()) use_bundle(arguments.settings, read_bundle(arguments.bundle));
  arguments.report.guard().claim_folder("--failures", arguments.settings.diagnose->folder);
  if (arguments.soak_seconds) catch_first_interrupt();
  return run_and_report(arguments.report, inputs_of(arguments.settings), [&] {
    Progress progress(arguments.report.quiet());
    diagnose::Coverage* coverage = arguments.coverage ? &*arguments.coverage : nullptr;
    const ProgressListener show = std::bind_front(&Progress::update, &progress);
    Report report = arguments.soak_seconds
                        ? check_for(*arguments.soak_seconds, arguments.settings, show, coverage)
                        : check(arguments.settings, show, coverage);
    if (arguments.coverage) arguments.coverage->describe(report);
    return report;
  });
}

}  // namespace

void add_check(Command program) {
  const auto arguments = std::make_shared<CheckArguments>();
  CheckSettings& settings = arguments->settings;
  Command command =
      program.subcommand("check", "Check kernels bit for bit on every compute capability");
  declare_case_options(command, settings);
  declare_run_options(command, settings);
  declare_shard_option(command, settings);
  command.option("--bundle", "DIR", arguments->bundle,
                 "Check what assay build compiled, with no toolkit");
  const auto read_coverage = [arguments](const std::string& path) {
    diagnose::Coverage& coverage = arguments->coverage.emplace();
    arguments->report.add_output({"--coverage", path, OutputKind::lcov},
                                 [&coverage](const Report&) { return coverage.lcov(); });
  };
  command.option("--coverage", "FILE", read_coverage,
                 "Write which lines of device code the cases ran, as lcov");
  command.flag("--fail-fast", settings.fails_fast,
               "Stop at the first failure; the rest is not-run");
  command.option(
      "--for", "TIME",
      [&seconds = arguments->soak_seconds](const std::string& text) {
        seconds = parse_seconds(text);
      },
      "Go on with fresh inputs until this time is up, such as 90s, 10m or 8h");
  declare_failure_options(command, settings);
  arguments->report.declare(command);
  command.examples({"assay check my_kernel.cu", "assay check my_kernel.cu --depth quick --cc 90",
                    "assay check kernels/ --backend gpu --junit report.xml",
                    "assay check --filter 'scan/*'"});
  command.action([arguments] { return run_check(*arguments); });
}

}  // namespace assay::cli
