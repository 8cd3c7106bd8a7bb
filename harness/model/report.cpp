#include "harness/model/report.h"

#include <algorithm>
#include <array>
#include <set>

namespace assay {
namespace {

// By variant, the capabilities that ran only in some other way. Under the empty name, those at
// which nothing at all ran natively; a shard cannot know these.
std::map<std::string, std::set<Capability>> not_native(const Report& report) {
  const auto cell_of = [](const Row& row) {
    return std::tuple(row.variant, row.algorithm, row.toolkit, row.capability);
  };
  std::set<decltype(cell_of(Row{}))> native_cells;
  std::set<Capability> native_capabilities;
  for (const Row& row : report.results) {
    if (row.backend != Backend::gpu || row.code != Code::native || !has_result(row)) continue;
    native_cells.insert(cell_of(row));
    native_capabilities.insert(row.capability);
  }
  std::map<std::string, std::set<Capability>> missing;
  for (const Row& row : report.results) {
    if (report.shard.count == 1 && !native_capabilities.contains(row.capability)) {
      missing[""].insert(row.capability);
    } else if (has_result(row) && !native_cells.contains(cell_of(row))) {
      missing[row.variant].insert(row.capability);
    }
  }
  return missing;
}

}  // namespace

std::string_view name_of(Backend backend) { return backend == Backend::gpu ? "gpu" : "emulator"; }

std::string_view name_of(Code code) {
  constexpr std::array kNames = {"native", "ptx", "source-path"};
  return kNames.at(static_cast<std::size_t>(code));
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames = {"pass", "fail", "not-run", "not-applicable"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

void keep_largest(UlpErrors& errors, const UlpErrors& more) {
  for (const auto& [output, error] : more)
    errors[output] = {error.allowed, std::max(errors[output].largest, error.largest)};
}

void add_to(FreshInputs& inputs, const FreshInputs& more) {
  if (inputs.count == 0) {
    inputs = more;
    return;
  }
  inputs.count += more.count;
  inputs.on_host += more.on_host;
  if (inputs.sizes == more.sizes) inputs.at_sizes += more.at_sizes;
}

bool has_row(const Report& report, const std::string& variant, Verdict verdict) {
  return std::ranges::any_of(report.results, [&](const Row& row) {
    return row.variant == variant && row.verdict == verdict;
  });
}

void sort_results(Report& report) {
  std::stable_sort(report.variants.begin(), report.variants.end(),
                   [](const VariantRecord& a, const VariantRecord& b) { return a.name < b.name; });
  std::stable_sort(report.results.begin(), report.results.end(),
                   [](const Row& a, const Row& b) { return key_of(a) < key_of(b); });
}

std::vector<std::string> shortfalls(const Report& report) {
  std::vector<std::string> all = report.unmet;
  if (!report.require_native) return all;
  for (const auto& [variant, capabilities] : not_native(report)) {
    all.push_back(
        "--require native: " + (variant.empty() ? "nothing ran" : variant + " did not run") +
        " on a card of its own at " + describe({capabilities.begin(), capabilities.end()}));
  }
  return all;
}

ExitStatus status_of(const Report& report) {
  const auto any = [&](auto test) {
    return std::any_of(report.results.begin(), report.results.end(), test);
  };
  if (any(fails_gate)) return ExitStatus::fail;
  const bool skipped = any([](const Row& row) { return row.verdict == Verdict::not_run; });
  if (skipped || !any(has_result) || !shortfalls(report).empty()) return ExitStatus::incomplete;
  return ExitStatus::pass;
}

}  // namespace assay
