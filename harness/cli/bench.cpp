#include "harness/bench/bench.h"

#include <fmt/core.h>
#include <unistd.h>

#include <memory>

#include "harness/bench/output.h"
#include "harness/cli/commands.h"
#include "harness/cli/progress.h"
#include "harness/cli/run_options.h"
#include "harness/model/files.h"
#include "harness/report/terminal.h"

namespace assay::cli {
namespace {

struct BenchArguments {
  CheckSettings settings;
  std::string json, html;
};

ExitStatus run_bench(const BenchArguments& arguments) {
  std::optional<AtomicFile> json, html;
  if (!arguments.json.empty()) json.emplace(arguments.json);
  if (!arguments.html.empty()) html.emplace(arguments.html);
  const bench::Benchmark benchmark = [&] {
    Progress progress(false);
    return bench::run(arguments.settings,
                      [&](std::size_t done, std::size_t total, const std::string& what) {
                        progress.update(done, total, what);
                      });
  }();
  const ExitStatus status = status_of(benchmark.check);
  if (status != ExitStatus::pass)
    fmt::print("{}",
               report::to_terminal(benchmark.check, {report::wants_colour(STDOUT_FILENO), true}));
  fmt::print("{}", bench::to_table(benchmark));
  for (const auto& [file, format] : {std::pair(&json, &bench::to_json), {&html, &bench::to_html}}) {
    if (!*file) continue;
    (*file)->write(format(benchmark));
    (*file)->commit();
  }
  return status;
}

}  // namespace

void add_bench(Command program) {
  const auto arguments = std::make_shared<BenchArguments>();
  Command command = program.subcommand(
      "bench", "Check kernels, then time those that pass and find their best configuration");
  declare_case_options(command, arguments->settings);
  declare_run_options(command, arguments->settings);
  command.option("--json", "FILE", arguments->json, "Write the figures as JSON");
  command.option("--html", "FILE", arguments->html, "Write them as a page with charts");
  command.examples({"assay bench my_kernel.cu --vary TPB=64,128,256",
                    "assay bench --filter neoscrypt --backend gpu --html speed.html"});
  command.action([arguments] { return run_bench(*arguments); });
}

}  // namespace assay::cli
