#include "harness/check/soak.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <future>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/plan/build_matrix.h"
#include "harness/volume/volume.h"

namespace assay {
namespace {

constexpr double kLongestSoak = 1e9;  // seconds; the clock cannot count much further

std::set<EntryName> still_passing(const Report& report) {
  std::set<EntryName> names;
  for (const Row& row : report.results) {
    if (row.verdict == Verdict::pass) names.emplace(row.variant, row.algorithm);
  }
  for (const Row& row : report.results) {
    if (row.verdict == Verdict::fail) names.erase({row.variant, row.algorithm});
  }
  return names;
}

// A round that was cut short may have read fewer files.
bool has_same_hashes(const VariantRecord& first, const VariantRecord& later) {
  return std::ranges::includes(first.source_hashes, later.source_hashes);
}

void add_round(Report& report, const Report& round) {
  if (round.results.empty() && !round.unmet.empty()) throw UsageError(round.unmet.front());
  if (!std::ranges::equal(report.variants, round.variants, has_same_hashes))
    throw UsageError("the sources changed");
  auto row = report.results.begin();
  for (const Row& more : round.results) {
    row = std::find_if(row, report.results.end(),
                       [&](const Row& one) { return key_of(one) == key_of(more); });
    if (row == report.results.end()) throw UsageError("the sources changed");
    if (row->verdict != Verdict::pass || (more.cases == 0 && more.verdict != Verdict::fail))
      continue;
    add_result(*row, {.findings = more.findings,
                      .cases = more.cases,
                      .cannot_run = more.reason == kInterrupted ? "" : more.reason});
  }
}

class Soak {
 public:
  using Clock = std::chrono::steady_clock;

  Soak(double seconds, const CheckSettings& settings, const ProgressListener& progress,
       diagnose::Coverage* coverage)
      : seconds_(seconds), settings_(settings), progress_(progress), coverage_(coverage) {}

  Report run(Backend volume_backend) {
    // So that a check that had to compile leaves some time for fresh inputs.
    constexpr double kLeastVolumeSeconds = 5;
    // Rounds try other sizes and batches, so a GPU gives them about a tenth of its time.
    constexpr double kVolumeShare = 9, kShortestVolume = 60;
    Session session(settings_);
    std::vector<Variant> variants;
    report_ = check(settings_, session, variants, progress_, coverage_);
    volume::Volume volume(settings_, session, variants, report_, volume_backend);
    double round_seconds = elapsed(), least_seconds = std::min(seconds_ / 2, kLeastVolumeSeconds);
    while (may_go_on() && (elapsed() < seconds_ || (least_seconds > 0 && volume.has_work()))) {
      if (volume.has_work()) {
        run_volume(volume, elapsed() + std::max(kShortestVolume, kVolumeShare * round_seconds),
                   std::exchange(least_seconds, 0));
        volume.add_failures_to(failed_);
      }
      const double before = elapsed();
      if (may_go_on() && before < seconds_) run_round(settings_.backend, seconds_);
      round_seconds = elapsed() - before;
    }
    Words repeat = {"--for", fmt::format("{:.0f}s", std::max(seconds_, 1.0))};
    if (settings_.shard.count > 1)
      repeat = repeat +
               Words{"--shard", fmt::format("{}/{}", settings_.shard.index, settings_.shard.count)};
    volume.add_to(report_, repeat);
    if (is_interrupted())
      stopped_by_ = fmt::format("interrupted after {:.0f} s of {:.0f}", elapsed(), seconds_);
    if (!stopped_by_.empty()) report_.unmet.push_back("--for stopped early: " + stopped_by_);
    report_.notes.push_back(
        fmt::format("--for made {}, each with its own seed", counted(rounds_, "round")));
    return std::move(report_);
  }

 private:
  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  Clock::time_point time_at(double seconds) const {
    return start_ + std::chrono::duration_cast<Clock::duration>(
                        std::chrono::duration<double>(std::min({seconds, seconds_, kLongestSoak})));
  }

  void show(const std::string& what) const {
    progress_(std::size_t(std::min(elapsed(), seconds_)), std::size_t(seconds_) + 1, what);
  }

  std::set<EntryName> passing() const {
    std::set<EntryName> names = still_passing(report_);
    for (const EntryName& name : failed_) names.erase(name);
    return names;
  }

  bool may_go_on() const {
    const bool has_failed = !failed_.empty() || status_of(report_) == ExitStatus::fail;
    return !is_interrupted() && stopped_by_.empty() && !passing().empty() &&
           !(settings_.fails_fast && has_failed);
  }

  // Meanwhile the emulator has the cores.
  void run_volume(volume::Volume& volume, double until, double least_seconds) {
    auto drawing =
        std::async(std::launch::async, [&] { volume.run(time_at(until), least_seconds); });
    const bool has_emulator = !settings_.backend;
    while (drawing.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
      show("fresh inputs");
      if (has_emulator && may_go_on() && Clock::now() < time_at(until))
        run_round(Backend::emulator, until);
    }
    drawing.get();
  }

  void run_round(std::optional<Backend> backend, double until) {
    CheckSettings fresh = settings_;
    if (backend != settings_.backend) fresh.devices.clear();
    fresh.backend = backend;
    fresh.round = {passing(), time_at(until)};
    const Shard shard = settings_.shard;
    fresh.seed = derive_seed(settings_.seed, rounds_ * shard.count + shard.index - 1) >>
                 24;  // short enough to type
    try {
      add_round(report_,
                check(
                    fresh, [&](std::size_t, std::size_t, const std::string& what) { show(what); },
                    coverage_));
      ++rounds_;
    } catch (const UsageError& error) {
      stopped_by_ = error.what();
    }
  }

  const double seconds_;
  const CheckSettings& settings_;
  const ProgressListener& progress_;
  diagnose::Coverage* coverage_;
  const Clock::time_point start_ = Clock::now();
  Report report_;
  std::set<EntryName> failed_;  // on fresh inputs, which join the report at the end
  std::uint64_t rounds_ = 1;
  std::string stopped_by_;
};

}  // namespace

Report check_for(double seconds, CheckSettings settings, const ProgressListener& progress,
                 diagnose::Coverage* coverage, Backend volume_backend) {
  settings.draws_fresh_inputs = true;
  settings.shard.may_share_rows = settings.shard.count > 1;
  return Soak(seconds, settings, progress, coverage).run(volume_backend);
}

}  // namespace assay
