#include "harness/mutate/mutate.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdio>
#include <memory>

#include "harness/base/text.h"
#include "harness/cli/commands.h"
#include "harness/cli/progress.h"
#include "harness/cli/run_options.h"
#include "harness/ptx/mutation.h"

namespace assay::cli {
namespace {

struct MutateArguments {
  mutate::MutateSettings settings;
  Output json{"--json", "", OutputKind::json_report};
  double least_percent = 0;
};

std::optional<std::uint64_t> parse_most_mutants(const std::string& text) {
  if (text == "all") return std::nullopt;
  const std::uint64_t count = parse_unsigned(text).value_or(0);
  if (count == 0)
    throw UsageError(fmt::format("'{}' is neither 'all' nor a number of 1 or more", text));
  return count;
}

double parse_percent(const std::string& text) {
  double percent = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, percent).ptr != end || !(percent >= 0 && percent <= 100))
    throw UsageError(fmt::format("'{}' is not a number from 0 to 100", text));
  return percent;
}

void hold_to_score(double least_percent, mutate::MutationReport& report) {
  for (const mutate::MutationScore& score : report.scores) {
    if (100.0 * double(score.killed()) >= least_percent * double(score.mutants())) continue;
    report.failures.push_back(fmt::format("{} at {} is below --min-score {}", score.variant,
                                          to_string(score.capability), least_percent));
  }
}

mutate::MutationReport mutate_with_progress(const mutate::MutateSettings& settings) {
  Progress progress(false);
  return mutate::run(settings, [&](std::size_t done, std::size_t total, const std::string& what) {
    progress.update(done, total, what);
  });
}

ExitStatus run_mutate(MutateArguments& arguments) {
  OutputGuard guard;
  guard.add_inputs(inputs_of(arguments.settings));
  if (!arguments.json.path.empty()) guard.claim(arguments.json);
  mutate::MutationReport report = mutate_with_progress(arguments.settings);
  hold_to_score(arguments.least_percent, report);
  std::fputs(mutate::mutation_text(report).c_str(), stdout);
  if (!arguments.json.path.empty()) guard.write(arguments.json, mutate::mutation_json(report));
  if (!report.failures.empty()) return ExitStatus::fail;
  return report.unmet.empty() ? ExitStatus::pass : ExitStatus::incomplete;
}

}  // namespace

void add_mutate(Command program) {
  const auto arguments = std::make_shared<MutateArguments>();
  mutate::MutateSettings& settings = arguments->settings;
  Command command = program.subcommand(
      "mutate", "Plant faults in a kernel's PTX, and count how many the cases catch");
  declare_case_options(command, settings);
  command.option(
      "--mutants", "N",
      [&settings](const std::string& text) { settings.most_mutants = parse_most_mutants(text); },
      "The size of the seeded sample for each build, or all (default 200)");
  command.choice(
      "--kind", {ptx::kMutationKinds.begin(), ptx::kMutationKinds.end()},
      [&settings](const std::string& kind) { settings.kinds.insert(kind); },
      "Only changes of this kind; may be repeated");
  command.option(
      "--min-score", "PERCENT",
      [arguments](const std::string& text) { arguments->least_percent = parse_percent(text); },
      "Fail if the cases kill a smaller share of any build's mutants");
  command.flag("--no-prove", settings.skips_proofs,
               "Do not ask the prover whether survivors change anything");
  command.option("--json", "FILE", arguments->json.path,
                 "Write the score and the survivors as JSON");
  declare_run_options(command, settings);
  command.examples({"assay mutate my_kernel.cu",
                    "assay mutate my_kernel.cu --mutants all --cc 61,90",
                    "assay mutate my_scan.cu --kind barrier --kind fence --kind atomic"});
  command.action([arguments] { return run_mutate(*arguments); });
}

}  // namespace assay::cli
