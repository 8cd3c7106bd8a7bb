#include "harness/model/report.h"

#include <algorithm>
#include <array>

namespace assay {

std::string_view name_of(Backend backend) { return backend == Backend::gpu ? "gpu" : "emulator"; }

std::string_view name_of(Code code) {
  constexpr std::array kNames = {"native", "ptx", "source-path"};
  return kNames.at(static_cast<std::size_t>(code));
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames = {"pass", "fail", "not-run", "not-applicable"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

ExitStatus status_of(const Report& report) {
  const auto any = [&](Verdict verdict) {
    return std::any_of(report.results.begin(), report.results.end(),
                       [&](const Row& row) { return row.verdict == verdict; });
  };
  if (any(Verdict::fail)) return ExitStatus::fail;
  if (any(Verdict::not_run) || !report.unmet.empty() || !any(Verdict::pass)) {
    return ExitStatus::incomplete;
  }
  return ExitStatus::pass;
}

}  // namespace assay
