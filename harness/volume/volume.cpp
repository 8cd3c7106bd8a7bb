#include "harness/volume/volume.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/plan/repeat.h"

namespace assay::volume {
namespace {

bool has_failed_anywhere(const Report& report, const Variant& variant, const Contract& contract) {
  return std::ranges::any_of(report.results, [&](const Row& row) {
    return row.variant == variant.name && row.algorithm == contract.name &&
           row.verdict == Verdict::fail;
  });
}

template <class Rows>
auto* row_like(Rows& rows, const Row& wanted) {
  const auto found =
      std::ranges::find_if(rows, [&](const Row& row) { return key_of(row) == key_of(wanted); });
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace

Volume::Volume(const CheckSettings& settings, Session& session,
               const std::vector<Variant>& variants, const Report& report, Backend backend)
    : settings_(settings), session_(session), units_(work_units_of(settings, variants)) {
  if (settings.diagnose) diagnoser_.emplace(settings, session);
  for (const Runner& runner : session.runners()) {
    if (runner.backend == backend && runner.problem.empty()) runners_.push_back(runner);
  }
  if (runners_.empty() || is_interrupted()) return;
  for (const WorkUnit& unit : units_) add_entries(unit, report);
}

void Volume::add_entries(const WorkUnit& unit, const Report& report) {
  const Variant& variant = *unit.variant;
  if (!has_row(report, variant.name, Verdict::pass)) return;
  BuildMatrix& matrix = matrices_.emplace_back(variant, *unit.source, runners_, unit.capabilities,
                                               settings_.options.capabilities.has_value());
  matrix.build(settings_.jobs, [] {});
  for (const Contract* contract : variant.contracts) {
    if (has_failed_anywhere(report, variant, *contract) || !contract->reference) continue;
    if (contract->searched != nullptr && variant.options.search.max_results) {
      notes_.insert(fmt::format(
          "{} has --max-results, which hides most hashes, so --for gave it rounds alone",
          variant.name));
      continue;
    }
    std::vector<Row> rows = matrix.rows();
    for (Row& row : rows) row.algorithm = contract->name;
    for (BuildMatrix::Group group : matrix.groups()) {
      std::erase_if(group.rows, [&](std::size_t index) {
        const Row* checked = row_like(report.results, rows[index]);
        return checked == nullptr || checked->verdict != Verdict::pass;
      });
      if (!group.rows.empty()) entries_.push_back({&unit, &matrix, group, contract, rows});
    }
  }
}

bool Volume::has_work() const {
  return !(settings_.fails_fast && has_failed_) && !std::ranges::all_of(entries_, &Entry::is_over);
}

double Volume::take_turn(Entry& entry, double seconds) {
  const double share = seconds / double(std::max<std::size_t>(entry.runs.size(), 1));
  double spent = 0;
  entry.is_over = true;
  const auto run_once = [&](const JobSpec& spec, const JobResult* /*undecided*/) {
    EntryRun& run = entry.runs
                        .try_emplace(spec.capabilities.front(), settings_, session_,
                                     diagnoser_ ? &*diagnoser_ : nullptr, spec, *entry.contract)
                        .first->second;
    double left = share;
    JobResult result = run.take_turn(spec, left);
    spent += share - left;
    entry.is_over &= !run.has_inputs_left();
    return result;
  };
  entry.matrix->run(entry.group, run_once, entry.rows);
  for (const std::size_t index : entry.group.rows) {
    const Row& row = entry.rows[index];
    entry.has_failed |= row.verdict == Verdict::fail;
    entry.is_over |= entry.has_failed || !row.reason.empty();
  }
  if (entry.has_failed) has_failed_ = true;
  entry.seconds += spent;
  return spent;
}

void Volume::run(std::chrono::steady_clock::time_point deadline, double least_seconds) {
  // A turn starts a worker, which takes about as long as the shortest.
  constexpr double kShortestTurn = 0.5, kLongestTurn = 30;
  parallel_for(runners_.size(), runners_.size(), [&](std::size_t index) {
    for (double spent = 0; !is_interrupted() && !(settings_.fails_fast && has_failed_);) {
      std::vector<Entry*> waiting;
      for (Entry& entry : entries_) {
        if (entry.group.runner == &runners_[index] && !entry.is_over) waiting.push_back(&entry);
      }
      const double left = std::max(
          least_seconds - spent,
          std::chrono::duration<double>(deadline - std::chrono::steady_clock::now()).count());
      if (waiting.empty() || left <= 0) return;
      Entry& entry = **std::ranges::min_element(waiting, {}, &Entry::seconds);
      const auto as_new = std::ranges::count_if(waiting, [&](const Entry* other) {
        return other->seconds < entry.seconds + kShortestTurn;
      });
      spent += take_turn(
          entry, std::min(left, std::clamp(left / double(as_new), kShortestTurn, kLongestTurn)));
      // An entry point that has failed by one build gets no more inputs by the others.
      if (!entry.has_failed) continue;
      for (Entry* other : waiting)
        other->is_over |= other->unit == entry.unit && other->contract == entry.contract;
    }
  });
}

void Volume::add_failures_to(std::set<EntryName>& failed) const {
  for (const Entry& entry : entries_) {
    if (entry.has_failed) failed.emplace(entry.unit->variant->name, entry.contract->name);
  }
}

void Volume::add_to(Report& report, const std::vector<std::string>& repeat_options) {
  std::uint64_t without_time = 0;
  for (Entry& entry : entries_) {
    without_time += entry.runs.empty() && !entry.is_over ? 1 : 0;
    for (const auto& [capability, run] : entry.runs) {
      if (!run.why_smaller().empty())
        notes_.insert(fmt::format("--for gave {} smaller batches: {}", entry.unit->variant->name,
                                  run.why_smaller()));
      if (run.why_on_host().empty()) continue;
      notes_.insert(fmt::format(
          "the reference of {} ran on the host's cores, which is far slower than on the device: {}",
          entry.contract->name, run.why_on_host()));
    }
    for (const std::size_t index : entry.group.rows) {
      Row& drawn = entry.rows[index];
      finish_findings(
          drawn, command_to_check(settings_, *entry.unit->variant, *entry.unit->source, drawn) +
                     repeat_options);
      add_result(*row_like(report.results, drawn), {.findings = drawn.findings,
                                                    .cases = drawn.cases,
                                                    .cannot_run = drawn.reason,
                                                    .ulp_errors = drawn.ulp_errors,
                                                    .fresh_inputs = drawn.fresh_inputs});
    }
  }
  report.notes.insert(report.notes.end(), notes_.begin(), notes_.end());
  if (without_time == 0) return;
  report.notes.push_back(fmt::format("--for left no time to draw fresh inputs for {} of {}",
                                     without_time, counted(entries_.size(), "build")));
}

}  // namespace assay::volume
