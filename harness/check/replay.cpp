#include "harness/check/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/diagnose/saved_failure.h"
#include "harness/plan/bundle.h"
#include "harness/plan/bundle_variants.h"

namespace assay {
namespace {

namespace fs = std::filesystem;
using diagnose::SavedFailure;

// The folder that stands for the one in which the check ran: ours, or one above the saved file.
std::optional<fs::path> find_base(const fs::path& saved_file, const fs::path& kernel) {
  std::error_code ignored;
  if (fs::exists(kernel, ignored)) return fs::path();
  for (fs::path folder = fs::absolute(saved_file).lexically_normal(); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::exists(folder / kernel, ignored)) return fs::proximate(folder);
  }
  return std::nullopt;
}

fs::path find_kernel(const SavedFailure& failure, const std::optional<fs::path>& base) {
  if (base) return *base / failure.file;
  if (failure.is_in_suite)
    return data_path("kernels") / (failure.variant.substr(0, failure.variant.find('[')) + ".cu");
  throw UsageError(fmt::format(
      "the failure is in {}, which is not here. Name the kernel after the saved failure",
      printable(failure.file)));
}

void add_saved_options(const SavedFailure& failure, const fs::path& base, bool is_compiled,
                       FileOptions& options) {
  const std::vector<FileOptions::Given> typed = options.given;
  for (const auto& [name, value] : failure.options) {
    const FileOption* option = stored_option_named(name);
    if (option == nullptr)
      throw UsageError(fmt::format("the saved failure has the unknown option {}", printable(name)));
    if (std::ranges::count(typed, name, &FileOptions::Given::name) != 0) continue;
    if (is_compiled && is_for_compiler(option->kind)) continue;
    read_command_line_option(
        options, *option, option->kind == OptionKind::build_path ? (base / value).string() : value);
  }
}

// A saved failure may come from a stranger.
void require_harmless(const std::string& flag) {
  if (is_language_flag(flag)) return;
  throw UsageError(
      fmt::format("the failure was built with --nvcc-flag={}, which a saved file may not give. If "
                  "you trust it, give the flags on the command line",
                  shell_quote(printable(flag))));
}

Bundle bundle_with_only(const SavedFailure& failure, const ReplaySettings& replay) {
  Bundle bundle = read_bundle(replay.bundle);
  std::erase_if(bundle.variants, [&](const auto& entry) { return entry.name != failure.variant; });
  for (Bundle::Entry& entry : bundle.variants)
    std::erase_if(entry.algorithms, [&](const auto& name) { return name != failure.algorithm; });
  bundle.unmet.clear();
  return bundle;
}

CheckSettings settings_for(const SavedFailure& failure, const fs::path& file,
                           const ReplaySettings& replay) {
  CheckSettings settings = replay.run;
  settings.given_algorithm = failure.algorithm;
  settings.given_cases = failure.calls;
  settings.filters_conflicts = failure.filters_conflicts;
  settings.diagnose = {.is_not_saved = true, .is_not_shrunk = true};
  // Only above quick is there a -G build.
  settings.depth = failure.is_debug_build ? Depth::standard : Depth::quick;
  if (!settings.backend) settings.backend = failure.backend;
  if (!settings.options.capabilities) settings.options.capabilities = {{failure.capability}};
  if (!settings.timeout_seconds) settings.timeout_seconds = failure.timeout_seconds;
  if (replay.keeps_seed) settings.seed = failure.seed;

  const std::optional<fs::path> base = find_base(file, failure.file);
  add_saved_options(failure, base.value_or(""), !replay.bundle.empty(), settings.options);
  if (!replay.bundle.empty()) {
    use_bundle(settings, bundle_with_only(failure, replay));
    return settings;
  }
  if (settings.paths.empty()) settings.paths = {find_kernel(failure, base)};
  if (settings.nvcc_flags.empty()) {
    // Those that the environment gives here too need neither repeating nor our trust.
    const Words given_here = with_environment_flags({});
    settings.nvcc_flags = failure.nvcc_flags;
    for (const std::string& flag : given_here) {
      const auto same = std::ranges::find(settings.nvcc_flags, flag);
      if (same != settings.nvcc_flags.end()) settings.nvcc_flags.erase(same);
    }
    std::ranges::for_each(settings.nvcc_flags, require_harmless);
  }
  return settings;
}

// By contents, since paths differ between machines.
std::string note_on_sources(const SavedFailure& failure, const Report& report) {
  std::set<std::string> saved, changed;
  for (const auto& source : failure.source_hashes) saved.insert(source.second);
  for (const VariantRecord& variant : report.variants) {
    for (const auto& [path, hash] : variant.source_hashes) {
      if (!saved.contains(hash)) changed.insert(path);
    }
  }
  return changed.empty() ? "The source is as it was when the failure was saved."
                         : fmt::format("The source has changed since the failure was saved: {}",
                                       fmt::join(changed, ", "));
}

std::string place_of(Capability capability, Backend backend, const std::string& device,
                     const std::string& toolkit) {
  return fmt::format("at {} on {} with CUDA {}", to_string(capability),
                     backend == Backend::gpu ? device : "the emulator", toolkit);
}

void add_replay_notes(const SavedFailure& failure, Report& report) {
  if (std::ranges::none_of(report.results, has_result)) {
    if (report.results.empty())
      report.unmet.push_back(fmt::format("there is no assay_{} to call", failure.algorithm));
    if (failure.backend == Backend::gpu)
      report.notes.emplace_back("It was saved on a GPU; --backend emulator needs none.");
    return;
  }
  bool came_back = false, has_moved = false;
  const std::string place =
      place_of(failure.capability, failure.backend, failure.device, failure.toolkit);
  for (const Row& row : report.results) {
    came_back |= std::ranges::count(row.findings, failure.kind, &Finding::kind) != 0;
    has_moved |= place_of(row.capability, row.backend, row.device, row.toolkit) != place;
  }
  report.notes.push_back(fmt::format("The saved {} {}.", name_of(failure.kind),
                                     came_back ? "came back" : "did not come back"));
  report.notes.push_back(note_on_sources(failure, report));
  if (has_moved) report.notes.push_back(fmt::format("It was saved elsewhere: {}.", place));
  if (!came_back && status_of(report) == ExitStatus::pass)
    report.notes.emplace_back("Only the saved calls were made; assay check tries all the rest.");
}

}  // namespace

Report replay(const fs::path& file, const ReplaySettings& settings) {
  const SavedFailure failure = diagnose::read_failure(file);
  Report report = check(settings_for(failure, file, settings),
                        [](std::size_t, std::size_t, const std::string&) {});
  report.depth.clear();
  for (Row& row : report.results) {
    for (Finding& finding : row.findings) finding.repeat.clear();
  }
  add_replay_notes(failure, report);
  return report;
}

}  // namespace assay
