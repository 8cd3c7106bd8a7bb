#include "harness/cli/run_options.h"

#include <fmt/core.h>

#include <chrono>

#include "harness/base/text.h"

namespace assay::cli {

void declare_file_options(Command& command, FileOptions& options) {
  for (const FileOption& option : file_option_table()) {
    if (option.place == FileOption::Place::file) continue;
    const auto read = [&options, &option](const std::string& value) {
      read_command_line_option(options, option, value);
    };
    command.option(option.name, option.shape, read, option.help);
  }
}

void declare_compiler_options(Command& command, RunSettings& settings) {
  command.option("--nvcc", "PROGRAM", settings.nvccs,
                 "The compiler (default: on PATH, in CUDA_HOME or /usr/local/cuda); "
                 "with several, each is an axis of the matrix");
  command.option("--nvcc-flag", "FLAG", settings.nvcc_flags,
                 "A further flag for nvcc, such as -G, -std=c++20, an options file, -L or -l; "
                 "not one that chooses the target");
  const auto read_jobs = [&settings](const std::string& text) {
    constexpr std::uint64_t kMostJobs = 512;
    const std::uint64_t jobs = parse_unsigned(text).value_or(0);
    if (jobs == 0) throw UsageError(fmt::format("'{}' is not a whole number of 1 or more", text));
    settings.jobs = static_cast<unsigned>(std::min(jobs, kMostJobs));
  };
  command.option("-j,--jobs", "N", read_jobs, "How many cores to use (default: all)");
}

void declare_run_options(Command& command, RunSettings& settings) {
  const auto read_backend = [&settings](const std::string& name) {
    settings.backend = name == "auto"
                           ? std::nullopt
                           : std::optional(name == "gpu" ? Backend::gpu : Backend::emulator);
  };
  command.choice("--backend", {"auto", "gpu", "emulator"}, read_backend,
                 "Where to run (default auto: the emulator, and a GPU if there is one)");
  command.option("--device", "LIST", settings.devices, "The GPUs to use: 0,1 or all (default 0)");
  command.option("--seed", "N", settings.seed,
                 "Chooses the data and the order of threads (default 1)");
  command.option(
      "--timeout", "SECONDS",
      [&settings](const std::string& text) { settings.timeout_seconds = parse_seconds(text); },
      "The longest that one case or program may take");
  declare_file_options(command, settings.options);
  declare_compiler_options(command, settings);
}

void declare_variant_options(Command& command, CheckSettings& settings) {
  command.positionals("FILE_OR_DIR", settings.paths,
                      "Kernel files, or folders of them (default: the built-in suite)", false);
  const auto read_depth = [&settings](const std::string& name) {
    settings.depth = name == "quick"  ? Depth::quick
                     : name == "deep" ? Depth::deep
                                      : Depth::standard;
  };
  command.choice("--depth", {"quick", "standard", "deep"}, read_depth,
                 "How many cases (default standard); quick takes capabilities 30, 61, 90 and 120");
  command.option("--filter", "GLOB", settings.filters,
                 "Only the variants or algorithms whose names match; exit 3 if none does");
}

void declare_case_options(Command& command, CheckSettings& settings) {
  declare_variant_options(command, settings);
  command.option("--vectors", "FILE", settings.vector_files,
                 "Also run the cases of this vector file, pipe or folder");
}

void declare_shard_option(Command& command, CheckSettings& settings) {
  const auto read = [&settings](const std::string& text) {
    const std::vector<std::string_view> parts = split(text, '/');
    const std::uint64_t index = parse_unsigned(parts.front()).value_or(0),
                        count = parse_unsigned(parts.back()).value_or(0);
    if (parts.size() != 2 || index == 0 || index > count || count > 100'000) {
      throw UsageError(fmt::format("'{}' is not I/N, with I from 1 to N", text));
    }
    settings.shard = {static_cast<unsigned>(index), static_cast<unsigned>(count)};
  };
  command.option("--shard", "I/N", read, "Do the Ith of N equal parts, for assay merge to join");
}

void declare_failure_options(Command& command, CheckSettings& settings) {
  DiagnoseSettings& diagnosis = settings.diagnose.emplace(DiagnoseSettings{ASSAY_VERSION});
  command.option("--failures", "DIR", diagnosis.folder,
                 "Where to save failures for assay replay (default assay-failures)");
  command.flag("--no-save", diagnosis.is_not_saved, "Save no failures");
  command.flag("--no-shrink", diagnosis.is_not_shrunk, "Leave failures as they were found");
}

std::vector<std::string> inputs_of(const RunSettings& settings, std::vector<std::string> more) {
  more.insert(more.end(), settings.options.sources.begin(), settings.options.sources.end());
  more.push_back(settings.options.reference);
  more.push_back(settings.options.compile_commands);
  const std::vector<std::string>& command = settings.options.reference_command;
  more.insert(more.end(), command.begin(), command.end());
  // Such as --options-file=FILE.
  for (const std::string& flag : settings.nvcc_flags)
    more.push_back(flag.substr(flag.rfind('=') + 1));
  return more;
}

std::vector<std::string> inputs_of(const CheckSettings& settings) {
  std::vector<std::string> files = settings.paths;
  files.insert(files.end(), settings.vector_files.begin(), settings.vector_files.end());
  return inputs_of(settings, std::move(files));
}

ExitStatus run_and_report(ReportOptions& options, const std::vector<std::string>& inputs,
                          const std::function<Report()>& make_report) {
  options.prepare(inputs);
  const auto start = std::chrono::steady_clock::now();
  Report report = make_report();
  report.command = command_line();
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return options.finish(std::move(report));
}

}  // namespace assay::cli
