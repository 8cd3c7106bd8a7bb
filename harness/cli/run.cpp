#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "harness/base/text.h"
#include "harness/check/program.h"
#include "harness/cli/commands.h"
#include "harness/cli/run_options.h"
#include "harness/report/escape.h"

namespace assay::cli {
namespace {

struct RunArguments {
  ProgramSettings settings;
  ReportOptions report;
};

int parse_skip_status(const std::string& text) {
  const std::uint64_t status = parse_unsigned(text).value_or(0);
  if (status == 0 || status > 255)
    throw UsageError(fmt::format("'{}' is not a status from 1 to 255", text));
  return static_cast<int>(status);
}

}  // namespace

void add_run(Command program) {
  const auto arguments = std::make_shared<RunArguments>();
  ProgramSettings& settings = arguments->settings;
  Command command =
      program.subcommand("run", "Run a whole CUDA program under the same backends and checkers");
  command.positionals("SOURCE", settings.sources,
                      "Its .cu, .cpp and .c files. What follows -- goes to the program", true);
  command.passes_on_rest(settings.arguments);
  command.option(
      "--expect-output", "REGEX",
      [&settings](const std::string& text) { settings.expected_output = text; },
      "Fail unless the program prints a match");
  command.option(
      "--skip-exit", "N",
      [&settings](const std::string& text) {
        settings.skip_statuses.push_back(parse_skip_status(text));
      },
      "With this exit status, the program says that it does not apply");
  declare_run_options(command, settings);
  arguments->report.declare(command);
  command.examples({"assay run test.cu", "assay run main.cpp scan.cu --cc 52,75,90 -- --size 1000",
                    "assay run sample.cu --expect-output PASSED --skip-exit 2"});
  command.action([arguments] {
    const ProgramSettings& chosen = arguments->settings;
    // The program may read any file that it is given.
    arguments->report.guard().add_inputs(chosen.arguments);
    arguments->report.guard().add_inputs({"-"});
    // Whole lines, since the program is printing too.
    const auto tell_progress = [&](const std::string& line) {
      if (!arguments->report.quiet()) fmt::print(stderr, "assay: {}\n", report::one_line(line));
    };
    return run_and_report(arguments->report, inputs_of(chosen, chosen.sources),
                          [&] { return check_program(chosen, tell_progress); });
  });
}

}  // namespace assay::cli
