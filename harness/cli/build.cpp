#include <fmt/format.h>
#include <unistd.h>

#include <memory>

#include "harness/base/text.h"
#include "harness/cli/commands.h"
#include "harness/cli/progress.h"
#include "harness/cli/run_options.h"
#include "harness/plan/bundle_builder.h"
#include "harness/report/terminal.h"

namespace assay::cli {
namespace {

struct BuildArguments {
  CheckSettings settings;
  std::string folder;
  std::set<int> gpus;
  bool quiet = false;
};

void read_gpus(const std::string& list, std::set<int>& gpus) {
  for (const Capability capability : parse_capabilities(list)) {
    if (capability.device != capability.code)
      throw UsageError("a GPU has one capability, not a pair");
    gpus.insert(capability.device);
  }
}

Report build_with_progress(const BuildArguments& arguments, Bundle& bundle) {
  Progress progress(arguments.quiet);
  return build_bundle(arguments.settings, {arguments.gpus.begin(), arguments.gpus.end()}, bundle,
                      [&](std::size_t done, std::size_t total, const std::string& what) {
                        progress.update(done, total, what);
                      });
}

ExitStatus run_build(const BuildArguments& arguments) {
  if (arguments.folder.empty()) throw UsageError("build needs a folder for the bundle: -o DIR");
  OutputGuard guard;
  guard.claim_folder("-o", arguments.folder);
  guard.check_replaceable(
      {"-o", std::filesystem::path(arguments.folder) / "bundle.json", OutputKind::bundle});
  Bundle bundle{.version = ASSAY_VERSION, .command = "assay", .folder = arguments.folder};
  for (const std::string& word : command_line()) bundle.command += " " + shell_quote(word);
  const Report report = build_with_progress(arguments, bundle);

  fmt::print("{}", report::to_terminal(report, {.colour = report::wants_colour(STDOUT_FILENO),
                                                .quiet = arguments.quiet,
                                                .only_built = true}));
  if (bundle.variants.empty())
    throw CannotRun("there is nothing to build, so no bundle was written");
  const ExitStatus status = status_of(report);
  const std::string gpus = arguments.gpus.empty() ? "alone (--for-gpu adds GPUs)"
                                                  : fmt::format("and for GPUs of capability {}",
                                                                fmt::join(arguments.gpus, ", "));
  fmt::print("{} holds {} for the emulator {}{}\n", printable(arguments.folder),
             counted(bundle.variants.size(), "variant"), gpus,
             status == ExitStatus::pass ? "." : ", but not all of it could be built.");
  return status;
}

}  // namespace

void add_build(Command program) {
  const auto arguments = std::make_shared<BuildArguments>();
  CheckSettings& settings = arguments->settings;
  settings.backend = Backend::emulator;  // no GPU is looked for
  Command command =
      program.subcommand("build", "Compile kernels into a bundle that runs with no toolkit");
  declare_variant_options(command, settings);
  command.option("-o,--output", "DIR", arguments->folder, "The bundle's folder");
  command.option(
      "--for-gpu", "LIST",
      [arguments](const std::string& list) { read_gpus(list, arguments->gpus); },
      "The capabilities of the GPUs that will run it: 90, or 80,90");
  command.flag("--volume", settings.draws_fresh_inputs,
               "Add copies of the references that run on a GPU, for check --for");
  declare_file_options(command, settings.options);
  declare_compiler_options(command, settings);
  command.flag("-q,--quiet", arguments->quiet, "Leave out the details of warnings");
  command.examples(
      {"assay build kernels/ -o bundle --for-gpu 90", "assay check --bundle bundle --backend gpu"});
  command.action([arguments] { return run_build(*arguments); });
}

}  // namespace assay::cli
