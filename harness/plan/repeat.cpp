#include "harness/plan/repeat.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/model/faults.h"
#include "harness/plan/bundle.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

std::string from_here(const std::string& text) {
  static const std::string here = fs::current_path() / "";
  std::string shortened = text;
  for (std::size_t at = 0; here != "/" && (at = shortened.find(here, at)) != std::string::npos;) {
    if (at == 0 || std::string_view(" \"(").find(shortened[at - 1]) != std::string_view::npos) {
      shortened.erase(at, here.size());
    } else {
      ++at;
    }
  }
  return shortened;
}

}  // namespace

std::string short_path(const std::string& path) {
  return from_here(fs::path(path).lexically_normal());
}

std::vector<std::string> options_for_row(const RunSettings& settings, const Variant& variant,
                                         const BuildSource& source, const Row& row) {
  Words words = {"--cc", to_string(row.capability), "--backend", std::string(name_of(row.backend))};
  if (row.backend == Backend::gpu && !settings.devices.empty())
    words = words + Words{"--device", settings.devices};
  for (const FileOptions::Given& given : settings.options.given) {
    if (given.name != "--cc" && given.name != "--vary")
      words = words + Words{given.name, given.value};
  }
  for (const TuningMacro& tuning : variant.options.tuning_macros)
    words = words + Words{"--vary", tuning.macro + "=" + tuning.values[0]};
  if (!settings.nvccs.empty()) words = words + Words{"--nvcc", source.toolkit().nvcc};
  for (const std::string& flag : source.toolkit().flags) words.push_back("--nvcc-flag=" + flag);
  if (settings.timeout_seconds)
    words = words + Words{"--timeout", fmt::format("{}", *settings.timeout_seconds)};
  return words + Words{"--seed", std::to_string(settings.seed)};
}

std::vector<std::string> command_to_check(const CheckSettings& settings, const Variant& variant,
                                          const BuildSource& source, const Row& row) {
  const std::string file = variant.file;
  const Words subject = settings.bundle
                            ? Words{"--bundle", settings.bundle->folder, "--filter", variant.name}
                            : Words{file.starts_with('-') ? "./" + file : file};
  Words words = Words{"check"} + subject + options_for_row(settings, variant, source, row);
  if (variant.contracts.size() > 1 && !settings.bundle)
    words = words + Words{"--filter", row.algorithm};
  if (settings.depth != Depth::standard)
    words = words + Words{"--depth", std::string(name_of(settings.depth))};
  for (const std::string& vectors : settings.vector_files)
    words = words + Words{"--vectors", vectors};
  return words;
}

void finish_findings(Row& row, const std::vector<std::string>& command) {
  std::string typed = "assay";
  for (const std::string& word : command) typed += " " + shell_quote(word);
  row.findings = one_for_each_fault(row.findings);
  for (Finding& finding : row.findings) {
    if (finding.severity == Severity::error) finding.repeat = typed;
    finding.file = short_path(finding.file);
    finding.message = from_here(finding.message);
    for (std::string& detail : finding.details) detail = from_here(detail);
  }
}

VariantRecord record_of(const Variant& variant) {
  VariantRecord record{variant.name, variant.file,
                       variant.builds.front()->toolkit().flags + flags_of(variant)};
  record.flags = record.flags + variant.options.libraries;
  for (const FileOptions::Given& given : variant.options.given) {
    if (given.restricts())
      record.restrictions.push_back(
          fmt::format("{} {} ({})", given.name, given.value, given.origin));
  }
  for (const auto& source : variant.builds) {
    for (const auto& [path, hash] : source->source_hashes())
      record.source_hashes[short_path(path)] = hash;
  }
  for (const auto& [path, hash] : variant.reference_hashes)
    record.source_hashes[short_path(path)] = hash;
  return record;
}

}  // namespace assay
