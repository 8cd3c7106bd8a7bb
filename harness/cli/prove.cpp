#include "harness/prove/prove.h"

#include <memory>

#include "harness/cli/commands.h"
#include "harness/cli/progress.h"
#include "harness/cli/run_options.h"

namespace assay::cli {
namespace {

struct ProveArguments {
  prove::ProveSettings settings;
  ReportOptions report;
};

ExitStatus run_prove(ProveArguments& arguments) {
  arguments.report.guard().claim_folder("--failures", arguments.settings.diagnose->folder);
  return run_and_report(arguments.report, inputs_of(arguments.settings), [&] {
    Progress progress(arguments.report.quiet());
    return prove::run(arguments.settings, std::bind_front(&Progress::update, &progress));
  });
}

}  // namespace

void add_prove(Command program) {
  const auto arguments = std::make_shared<ProveArguments>();
  prove::ProveSettings& settings = arguments->settings;
  Command command = program.subcommand(
      "prove", "Prove kernels equal to their references for every input, at some sizes");
  declare_case_options(command, settings);
  declare_run_options(command, settings);
  declare_shard_option(command, settings);
  command.flag("--fail-fast", settings.fails_fast,
               "Stop at the first failure; the rest is not-run");
  command.option("--effort", "PERCENT", settings.effort,
                 "The solver's budget of steps, against the usual (default 100)", 1);
  declare_failure_options(command, settings);
  arguments->report.declare(command);
  command.examples({"assay prove my_hash.cu --cc 90", "assay prove my_hash.cu --only length=80",
                    "assay prove my_field.cu --reference my_field.cpp --junit proof.xml"});
  command.action([arguments] { return run_prove(*arguments); });
}

}  // namespace assay::cli
