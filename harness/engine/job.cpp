#include "harness/engine/job.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay {

std::string fault_name(const Finding& finding) {
  return fmt::format("{} {}:{} {}", name_of(finding.kind), finding.file, finding.line,
                     finding.topic);
}

bool has_error(const std::vector<Finding>& findings) {
  return std::any_of(findings.begin(), findings.end(),
                     [](const Finding& finding) { return finding.severity == Severity::error; });
}

void accept(const std::set<Kind>& accepted, std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    if (accepted.contains(finding.kind)) finding.severity = Severity::warning;
  }
}

void add_likely_causes(std::vector<Finding> undefined_copies, std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    if (finding.kind == Kind::runtime_error) finding.severity = Severity::error;
  }
  for (Finding& copy : undefined_copies) findings.push_back(std::move(copy));
}

}  // namespace assay
