#pragma once

#include <stdexcept>
#include <vector>

#include "harness/diagnose/device_code.h"
#include "harness/plan/session.h"

namespace assay::mutate {

// An instruction of a build.
struct Place {
  std::size_t module = 0;
  std::uint32_t instruction = 0;
};

// The kernel fails as it is, so a failure of its mutants would prove nothing.
struct FailsUnchanged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One entry point's cases on the code as it is: what each reaches, and what it costs.
class Baseline {
 public:
  // Runs the Job. Throws FailsUnchanged or CannotRun.
  Baseline(Session& session, Job job, const diagnose::DeviceCode& code);

  bool reaches(Place place) const;
  // The same Job for a mutant there, so that it survives only if it would pass a check.
  Job job_for(Place place, std::string mutated_module) const;
  // Those of the cheapest case that reaches the place with all its blocks run, if there is one.
  std::optional<Sizes> sizes_reaching(Place place) const;
  // Whether a mutant with this finding is caught.
  bool kills(const Finding& finding) const;

 private:
  struct Run {
    std::vector<std::vector<bool>> reached;  // by module and instruction
    std::uint64_t instructions = 0;
  };

  Job job_;
  std::set<std::string> warnings_;  // by fault_name
  std::vector<Run> runs_;           // for each case
};

}  // namespace assay::mutate
