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

// Most faults show in any call with random data, and most of the rest once it has a few warps. So
// these are the cheapest such cases on a ladder of costs.
std::vector<Case> Baseline::likely_killers(Place place) const {
  constexpr std::uint64_t kRung = 3, kShareOfAll = 10;
  std::multimap<std::uint64_t, const Case*> by_cost;
  std::uint64_t all = 0;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const Case& test_case = job_.calls().cases[index];
    all += runs_[index].instructions;
    if (runs_[index].reached[place.module][place.instruction] && test_case.fill == Fill::random &&
        !test_case.sample_blocks)
      by_cost.emplace(runs_[index].instructions, &test_case);
  }
  std::vector<Case> cases;
  for (auto next = by_cost.begin();
       next != by_cost.end() && (cases.empty() || next->first <= all / kShareOfAll);
       next = by_cost.lower_bound(kRung * next->first))
    cases.push_back(*next->second);
  return cases;
}

std::optional<Sizes> Baseline::sizes_reaching(Place place) const {
  const std::vector<Case> cases = likely_killers(place);
  return cases.empty() ? std::nullopt : std::optional(cases.front().sizes);
}

Job Baseline::job_for(Place place, std::string mutated_module) const {
  Job job = job_;
  job.load.modules[place.module] = std::move(mutated_module);
  const std::vector<Case> first = likely_killers(place);
  std::vector<Case>& cases = job.calls().cases;
  cases.insert(cases.begin(), first.begin(), first.end());
  return job;
}

}  // namespace assay::mutate
