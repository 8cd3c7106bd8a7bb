#include "harness/mutate/baseline.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay::mutate {

Baseline::Baseline(Session& session, Job job, const diagnose::DeviceCode& code) : job_(job) {
  job.load.probe = Probe::coverage;
  const JobResult result = session.execute(job);
  const auto error = std::ranges::find(result.findings, Severity::error, &Finding::severity);
  if (error != result.findings.end())
    throw FailsUnchanged(fmt::format("{}: {}", name_of(error->kind), error->message));
  if (!result.cannot_run.empty()) throw CannotRun(result.cannot_run);
  for (const Finding& finding : result.findings) warnings_.insert(fault_name(finding));
  for (const std::string& probed : result.probed) {
    // A sampled call whose host code gave up has no record.
    auto record = probed.empty() ? CoverageRecord() : unpack<CoverageRecord>(probed);
    Run& run = runs_.emplace_back();
    for (std::size_t module = 0; module < code.modules.size(); ++module) {
      std::vector<std::uint64_t>& counts = record.counts[code.keys[module]];
      counts.resize(code.modules[module].instructions.size());
      run.reached.emplace_back(counts.begin(), counts.end());
      for (const std::uint64_t count : counts) run.instructions += count;
    }
  }
}

// A mutant has no source to build with -G, but the unchanged code had no such finding.
bool Baseline::kills(const Finding& finding) const {
  return finding.severity == Severity::error ||
         (finding.needs_debug_build && !warnings_.contains(fault_name(finding)));
}

bool Baseline::reaches(Place place) const {
  return std::ranges::any_of(
      runs_, [&](const Run& run) { return run.reached[place.module][place.instruction]; });
}

std::optional<Sizes> Baseline::sizes_reaching(Place place) const {
  const std::vector<Case>& cases = job_.calls().cases;
  std::optional<std::size_t> cheapest;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    if (runs_[index].reached[place.module][place.instruction] &&
        cases[index].fill == Fill::random && !cases[index].sample_blocks &&
        (!cheapest || runs_[index].instructions < runs_[*cheapest].instructions))
      cheapest = index;
  }
  return cheapest ? std::optional(cases[*cheapest].sizes) : std::nullopt;
}

Job Baseline::job_for(Place place, std::string mutated_module) const {
  Job job = job_;
  job.load.modules[place.module] = std::move(mutated_module);
  return job;
}

}  // namespace assay::mutate
