#include "harness/engine/job.h"

#include <fmt/core.h>

namespace assay {

std::string fault_name(const Finding& finding) {
  return fmt::format("{} {}:{} {}", name_of(finding.kind), finding.file, finding.line,
                     finding.topic);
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
