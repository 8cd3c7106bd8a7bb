#include "harness/model/finding.h"

#include <algorithm>
#include <array>
#include <utility>

namespace assay {
namespace {

constexpr auto kKindNames = std::to_array<std::string_view>({"mismatch",       "unwritten-output",
                                                             "input-modified", "out-of-bounds",
                                                             "misaligned",     "undefined-value",
                                                             "race",           "lockstep",
                                                             "barrier",        "stream-order",
                                                             "runtime-error",  "crash",
                                                             "hang",           "build",
                                                             "use-after-free", "invalid-free",
                                                             "read-only-load", "host-access",
                                                             "leak",           "assertion",
                                                             "exit-status",    "not-proved"});
static_assert(kKindNames.size() == static_cast<std::size_t>(Kind::not_proved) + 1);

bool folds_with(const Finding& a, const Finding& b) {
  return a.kind == b.kind && a.severity == b.severity && a.line == b.line && a.file == b.file &&
         a.topic == b.topic;
}

}  // namespace

std::string_view name_of(Kind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found = std::find(kKindNames.begin(), kKindNames.end(), name);
  if (found == kKindNames.end()) return std::nullopt;
  return static_cast<Kind>(found - kKindNames.begin());
}

std::vector<std::string_view> kind_names() { return {kKindNames.begin(), kKindNames.end()}; }

void Cause::add_line(Line line) {
  if (line.number > 0 && std::ranges::count(lines, line) == 0) lines.push_back(std::move(line));
}

std::vector<std::vector<Cause::Line>> lines_of_repeats(const Finding& finding) {
  if (!finding.cause.repeats.empty()) return finding.cause.repeats;
  Cause own = finding.cause;
  own.add_line({finding.file, finding.line});
  return {own.lines};
}

void FindingLog::add(Finding finding) {
  for (Finding& earlier : findings_) {
    if (folds_with(earlier, finding)) {
      earlier.count += finding.count;
      auto& repeats = earlier.cause.repeats = lines_of_repeats(earlier);
      for (std::vector<Cause::Line>& lines : lines_of_repeats(finding)) {
        if (std::ranges::count(repeats, lines) == 0) repeats.push_back(std::move(lines));
      }
      for (Cause::Line& line : finding.cause.lines) earlier.cause.add_line(std::move(line));
      return;
    }
  }
  findings_.push_back(std::move(finding));
  if (listener_) listener_();
}

void mark_debug_build(Finding& finding) {
  finding.in_debug_build = true;
  finding.details.emplace_back(kInDebugBuild);
}

void set_whose_fault(Finding& finding, std::string answer) {
  finding.details.push_back(std::string(kWhoseFault) + answer);
  finding.whose_fault = std::move(answer);
}

bool has_error(const std::vector<Finding>& findings) {
  return std::any_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.severity == Severity::error; });
}

std::vector<Finding> FindingLog::take() { return std::exchange(findings_, {}); }

}  // namespace assay
