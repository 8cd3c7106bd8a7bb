#include "harness/mutate/mutate.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/mutate/baseline.h"
#include "harness/mutate/campaign.h"
#include "harness/plan/build_matrix.h"
#include "harness/plan/case_source.h"
#include "harness/plan/plan.h"

namespace assay::mutate {
namespace {

// Those that were asked for, or else one: a mutant costs as much again for each.
std::vector<Capability> capabilities_to_mutate(const MutateSettings& settings,
                                               const WorkUnit& unit) {
  constexpr Capability kUsual{90, 90};
  std::vector<Capability> chosen = unit.capabilities;
  const bool are_named = settings.options.capabilities.has_value();
  std::erase_if(chosen, [&](Capability capability) {
    return !file_allows(unit.variant->options, capability) ||
           (!are_named && !unit.source->toolkit().can_build(capability.code));
  });
  if (are_named || chosen.empty()) return chosen;
  return {std::ranges::count(chosen, kUsual) != 0 ? kUsual : chosen.back()};
}

class Mutate {
 public:
  Mutate(const MutateSettings& settings, Session& session, const std::vector<Variant>& variants,
         const ProgressListener& progress, MutationReport& report)
      : settings_(settings),
        progress_(progress),
        report_(report),
        cases_(settings, session, variants),
        session_(session) {}

  void run(const WorkUnit& unit) {
    const std::string& name = unit.variant->name;
    const std::vector<Capability> capabilities = capabilities_to_mutate(settings_, unit);
    if (capabilities.empty())
      report_.unmet.push_back(name + ": the file's --cc leaves no capability");
    std::set<std::pair<std::string, bool>> done;
    for (const Capability capability : capabilities) {
      const std::string subject = fmt::format("{} at {}", name, to_string(capability));
      try {
        if (!unit.source->toolkit().can_build(capability.code))
          throw CannotRun("the toolkit does not have this capability");
        const Build build = unit.source->build(capability.architecture(), false);
        if (done.emplace(identity_of(build), capability.lockstep()).second)
          run_build(unit, build, capability);
      } catch (const BuildError& error) {
        report_.failures.push_back(fmt::format("{} does not build: {}", subject, error.what()));
      } catch (const FailsUnchanged& error) {
        report_.failures.push_back(
            fmt::format("{} fails with no fault planted: {}", subject, error.what()));
      } catch (const CannotRun& error) {
        report_.unmet.push_back(fmt::format("{}: {}", subject, error.what()));
      }
    }
  }

 private:
  void run_build(const WorkUnit& unit, const Build& build, Capability capability) {
    const Variant& variant = *unit.variant;
    const JobSpec spec{&variant, unit.source, &build, &session_.runners().front(), {capability}};
    std::vector<Job> jobs;
    for (const Contract* contract : variant.contracts) {
      Job& job = jobs.emplace_back(
          session_.make_job(spec, *contract, cases_.cases_for(spec, *contract, {})));
      job.calls().stops_at_failure = true;
      if (job.calls().cases.empty()) throw CannotRun("--only leaves no case that can run here");
    }
    MutationScore score{variant.name, capability, unit.source->toolkit().version};
    run_campaign(
        settings_, session_, variant, jobs,
        [&](std::size_t done, std::size_t total) { progress_(done, total, variant.name); }, score);
    report_.scores.push_back(std::move(score));
  }

  const MutateSettings& settings_;
  const ProgressListener& progress_;
  MutationReport& report_;
  CaseSource cases_;
  Session& session_;
};

}  // namespace

std::uint64_t MutationScore::killed() const {
  std::uint64_t sum = 0;
  for (const auto& [kind, count] : killed_by) sum += count;
  return sum;
}

std::uint64_t MutationReport::killed() const {
  std::uint64_t sum = 0;
  for (const MutationScore& score : scores) sum += score.killed();
  return sum;
}

std::uint64_t MutationReport::mutants() const {
  std::uint64_t sum = 0;
  for (const MutationScore& score : scores) sum += score.mutants();
  return sum;
}

MutationReport run(MutateSettings settings, const ProgressListener& progress) {
  if (settings.backend == Backend::gpu)
    throw UsageError("mutants run in the emulator, not on a GPU");
  settings.backend = Backend::emulator;
  MutationReport report{settings.seed, std::string(name_of(settings.depth))};
  Session session(settings);
  try {
    Report plan;
    const std::vector<Variant> variants = choose_variants(settings, session, plan);
    report.unmet = plan.unmet;
    report.notes = plan.notes;
    Mutate mutator(settings, session, variants, progress, report);
    for (const WorkUnit& unit : work_units_of(settings, variants)) mutator.run(unit);
  } catch (const CannotRun& error) {
    report.unmet.emplace_back(error.what());
  }
  if (report.mutants() == 0 && report.failures.empty() && report.unmet.empty())
    report.unmet.emplace_back("there is no mutant to run");
  return report;
}

}  // namespace assay::mutate
