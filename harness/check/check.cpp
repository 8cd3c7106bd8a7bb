#include "harness/check/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "harness/base/interrupt.h"
#include "harness/diagnose/diagnoser.h"
#include "harness/plan/build_matrix.h"
#include "harness/plan/bundle.h"
#include "harness/plan/case_source.h"
#include "harness/plan/conditional_lines.h"
#include "harness/plan/omissions.h"
#include "harness/plan/plan.h"
#include "harness/plan/repeat.h"

namespace assay {
namespace {

constexpr const char* kStoppedEarly = "stopped by --fail-fast";

class Check {
 public:
  Check(const CheckSettings& settings, Session& session, const std::vector<Variant>& variants,
        const ProgressListener& progress, diagnose::Coverage* coverage)
      : settings_(settings),
        session_(session),
        progress_(progress),
        coverage_(coverage),
        cases_(settings, session, variants),
        units_(work_units_of(settings, variants)) {
    if (settings.diagnose) diagnoser_.emplace(settings, session);
    for (const WorkUnit& unit : units_) total_steps_ += steps_of(unit);
  }

  void run(Report& report) {
    std::vector<std::vector<Row>> rows(units_.size());
    parallel_for(units_.size(), settings_.jobs,
                 [&](std::size_t index) { rows[index] = check_unit(units_[index]); });
    for (std::size_t index = 0; index < units_.size(); ++index) {
      report.results.insert(report.results.end(), rows[index].begin(), rows[index].end());
      const Variant& variant = *units_[index].variant;
      if (index == 0 || units_[index - 1].variant != &variant)
        report.variants.push_back(record_of(variant));
    }
    cases_.describe(report);
    note_smaller_batches(report);
  }

 private:
  // A step to build each capability, and a step to run it.
  static std::size_t steps_of(const WorkUnit& unit) { return 2 * unit.capabilities.size(); }

  bool has_stopped() const { return is_interrupted() || (settings_.fails_fast && has_failed_); }
  static const char* why_stopped() { return is_interrupted() ? kInterrupted : kStoppedEarly; }

  std::vector<Row> check_unit(const WorkUnit& unit) {
    const Variant& variant = *unit.variant;
    std::vector<Runner> runners = session_.runners();
    if (has_stopped()) {
      for (Runner& runner : runners) runner.problem = why_stopped();
    }
    std::atomic<std::size_t> built = 0;
    BuildMatrix matrix(variant, *unit.source, runners, unit.capabilities,
                       settings_.options.capabilities.has_value());
    matrix.build(settings_.jobs, [&] {
      ++built;
      progress_(++done_steps_, total_steps_, variant.name);
    });
    note_failures(matrix.rows());

    std::vector<std::vector<Row>> tables(variant.contracts.size(), matrix.rows());
    run_groups(unit, matrix, matrix.groups(), tables);
    if (settings_.depth != Depth::quick && !has_stopped())
      run_groups(unit, matrix, matrix.source_paths(), tables);
    progress_(done_steps_ += steps_of(unit) - built, total_steps_, variant.name);

    std::vector<Row> rows;
    for (std::size_t index = 0; index < tables.size(); ++index) {
      for (Row& row : tables[index]) {
        row.algorithm = variant.contracts[index]->name;
        finish_findings(row, command_to_check(settings_, variant, *unit.source, row));
        rows.push_back(std::move(row));
      }
    }
    return rows;
  }

  // `tables` has the rows of each algorithm.
  void run_groups(const WorkUnit& unit, BuildMatrix& matrix,
                  const std::vector<BuildMatrix::Group>& groups,
                  std::vector<std::vector<Row>>& tables) {
    const Variant& variant = *unit.variant;
    parallel_for(tables.size() * groups.size(), settings_.jobs, [&](std::size_t index) {
      const Contract& contract = *variant.contracts[index / groups.size()];
      std::vector<Row>& rows = tables[index / groups.size()];
      BuildMatrix::Group group = groups[index % groups.size()];
      if (group.debug_code)
        std::erase_if(group.rows, [&](std::size_t row) { return rows[row].cases == 0; });
      const auto run_once = [&](const JobSpec& spec, const JobResult* undecided) {
        Goals goals;
        Job job = session_.make_job(spec, contract, cases_for(spec, contract, undecided, goals));
        job.goes_first = spec.capabilities.size() < group.rows.size();
        JobResult result = run_job(spec, std::move(job));
        result.goals = goals;
        return result;
      };
      matrix.run(group, run_once, rows);
    });
  }

  std::vector<Case> cases_for(const JobSpec& spec, const Contract& contract,
                              const JobResult* undecided, Goals& goals) {
    CaseRequest request = session_.limits_for(*spec.runner);
    if (spec.debug_code && undecided == nullptr) request.target = Target::emulator_debug_build;
    std::vector<Case> all = cases_.cases_for(spec, contract, request, &goals);
    if (undecided == nullptr) return all;
    std::vector<Case> again;
    again.reserve(undecided->undecided_cases.size());
    for (const std::size_t index : undecided->undecided_cases) again.push_back(all.at(index));
    return again;
  }

  bool is_in_round(const Variant& variant, const Contract& contract) const {
    const std::optional<FurtherRound>& round = settings_.round;
    return !round || (std::chrono::steady_clock::now() < round->deadline &&
                      round->entries.contains({variant.name, contract.name}));
  }

  JobResult run_job(const JobSpec& spec, Job job) {
    EntryCalls& calls = job.calls();
    if ((calls.cases.empty() && job.is_debug_build) || !is_in_round(*spec.variant, *calls.contract))
      return {spec.capabilities};
    if (has_stopped()) throw CannotRun(why_stopped());
    if (calls.cases.empty()) throw CannotRun("--only leaves no case that can run here");
    calls.stops_at_interrupt = true;
    calls.stops_at_failure = settings_.fails_fast;
    const bool is_covered = coverage_ != nullptr && diagnose::Coverage::applies_to(job);
    if (is_covered) job.load.probe = Probe::coverage;
    JobResult result = session_.execute(job);
    if (is_covered) coverage_->add(job, result);
    // A -G build's few small cases may all take a path that stays on the host.
    if (result.launches == 0 && result.cases != 0 && result.cannot_run.empty() &&
        !job.is_debug_build)
      result.cannot_run = "no kernel was launched in any case, so no device code was checked";
    if (!has_error(result.findings)) return result;
    has_failed_ = true;
    if (diagnoser_) diagnoser_->diagnose(spec, job, result).add_to(result.findings);
    return result;
  }

  void note_failures(const std::vector<Row>& rows) {
    if (std::any_of(rows.begin(), rows.end(),
                    [](const Row& row) { return row.verdict == Verdict::fail; }))
      has_failed_ = true;
  }

  void note_smaller_batches(Report& report) const {
    for (const GpuRecord& gpu : session_.gpus()) {
      if (gpu.free_bytes >= kFullBatchBytes) continue;
      report.notes.push_back(
          fmt::format("{} has only {} MiB free, so the largest batches are smaller than usual",
                      gpu.name, gpu.free_bytes >> 20));
    }
  }

  const CheckSettings& settings_;
  Session& session_;
  const ProgressListener& progress_;
  diagnose::Coverage* coverage_;
  CaseSource cases_;
  std::optional<diagnose::Diagnoser> diagnoser_;
  std::vector<WorkUnit> units_;
  std::size_t total_steps_ = 0;
  std::atomic<std::size_t> done_steps_ = 0;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

Report check(const CheckSettings& settings, const ProgressListener& progress,
             diagnose::Coverage* coverage) {
  Session session(settings);
  std::vector<Variant> variants;
  return check(settings, session, variants, progress, coverage);
}

Report check(const CheckSettings& settings, Session& session, std::vector<Variant>& variants,
             const ProgressListener& progress, diagnose::Coverage* coverage) {
  Report report{.depth = std::string(name_of(settings.depth)), .shard = settings.shard};
  try {
    variants = choose_variants(settings, session, report);
    report.plan = digest_of_plan(settings, variants);
    Check(settings, session, variants, progress, coverage).run(report);
    note_unmatched_accepts(variants, report);
    for (const Variant& variant : variants)
      add_conditional_lines(variant, capabilities_for(settings, variant), report);
  } catch (const CannotRun& error) {
    report.unmet.emplace_back(error.what());
  }
  session.describe(report);
  return report;
}

}  // namespace assay
