#include "harness/prove/prove.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "harness/base/text.h"
#include "harness/check/check.h"
#include "harness/compile/digest.h"
#include "harness/diagnose/diagnoser.h"
#include "harness/plan/build_matrix.h"
#include "harness/plan/case_source.h"
#include "harness/plan/repeat.h"
#include "harness/prove/prover.h"
#include "harness/prove/sizes.h"

namespace assay::prove {
namespace {

constexpr const char* kWhatIsTrusted =
    "A proof is about the PTX, for the first call in a process, with buffers aligned to 256 bytes. "
    "It trusts the reference, clang and LLVM, assay's meaning of each instruction, the solvers, "
    "ptxas and the hardware.";

// The rows of one entry point that have the same PTX and the same scheduling rule.
struct Subject {
  const Variant* variant = nullptr;
  BuildSource* source = nullptr;
  const Contract* contract = nullptr;
  std::vector<Row*> rows;  // the newest capability first
  std::vector<Sizes> sizes;
};

std::vector<Subject> subjects_of(const ProveSettings& settings,
                                 const std::vector<Variant>& variants, std::vector<Row>& rows) {
  std::vector<Subject> subjects;
  std::map<std::tuple<const BuildSource*, const Contract*, std::string, bool>, std::size_t> places;
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    if (row->backend != Backend::emulator || row->verdict != Verdict::pass) continue;
    const Variant& variant = *std::ranges::find(variants, row->variant, &Variant::name);
    BuildSource& source = **std::ranges::find_if(
        variant.builds, [&](const auto& one) { return one->toolkit().version == row->toolkit; });
    const Contract* contract =
        *std::ranges::find(variant.contracts, row->algorithm, &Contract::name);
    const std::string identity = identity_of(source.build(row->capability.architecture(), false));
    const auto [place, is_new] = places.try_emplace(
        {&source, contract, identity, row->capability.lockstep()}, subjects.size());
    if (is_new) {
      subjects.push_back(
          {&variant,
           &source,
           contract,
           {},
           sizes_to_prove(*contract, filters_for(variant, *contract), settings.options.only)});
    }
    subjects[place->second].rows.push_back(&*row);
  }
  return subjects;
}

class Proofs {
 public:
  Proofs(const ProveSettings& settings, Session& session, const ProgressListener& progress)
      : settings_(settings),
        session_(session),
        progress_(progress),
        prover_(session, std::min<std::uint64_t>(settings.effort, 1'000'000)) {
    if (settings.diagnose) diagnoser_.emplace(settings, session);
  }

  void run(std::vector<Subject> subjects) {
    for (const Subject& subject : subjects) total_ += subject.sizes.size();
    parallel_for(subjects.size(), settings_.jobs, [&](std::size_t index) {
      Subject& subject = subjects[index];
      while (!subject.rows.empty()) prove_some_rows(subject);
    });
  }

 private:
  using Attempts = std::vector<std::optional<Attempt>>;  // by sizes; empty if it was not made

  // Host code that asks about the device may take another way on some capabilities, which are left.
  void prove_some_rows(Subject& subject) {
    std::vector<Capability> capabilities;
    for (const Row* row : subject.rows) capabilities.push_back(row->capability);
    std::vector<Sizes> proved, not_proved;
    JobResult result{.capabilities = capabilities};
    try {
      if (settings_.fails_fast && has_failed_) throw CannotRun("stopped by --fail-fast");
      if (subject.sizes.empty()) throw CannotRun("--only leaves no sizes");
      const Build build = subject.source->build(capabilities.front().architecture(), false);
      const JobSpec spec{subject.variant, subject.source, &build, &emulator_, capabilities};
      const Job job = session_.make_job(spec, *subject.contract, {});
      Attempts attempts = attempt_sizes(subject, job);
      for (std::size_t i = 0; i < attempts.size(); ++i) {
        const bool is_proved = attempts[i] && attempts[i]->result == Attempt::Result::proved;
        (is_proved ? proved : not_proved).push_back(subject.sizes[i]);
        if (attempts[i])
          add_attempt(spec, job, describe(*subject.contract, subject.sizes[i]), *attempts[i],
                      result);
      }
      const auto left_out = std::ranges::count_if(attempts, [](const auto& made) { return !made; });
      if (left_out != 0 && !has_error(result.findings))
        result.cannot_run += fmt::format(" ({} not tried)", counted(left_out, "size"));
    } catch (const CannotRun& error) {
      result.cannot_run = error.what();
    }
    if (proved.size() < subject.sizes.size() && result.cannot_run.empty())
      result.cannot_run = "not every size was proved";
    const Proof proof{trusted_name(*subject.contract), describe_all(*subject.contract, proved),
                      describe_all(*subject.contract, not_proved)};
    std::erase_if(subject.rows, [&](Row* row) {
      if (std::ranges::count(result.capabilities, row->capability) == 0) return false;
      Row found = *row;
      found.findings = result.findings;
      finish_findings(found, command_for(subject, *row));
      add_result(*row, {.findings = found.findings, .cannot_run = result.cannot_run});
      row->proof = proof;
      return true;
    });
    if (!subject.rows.empty()) total_ += subject.sizes.size();
  }

  // Where the usual sizes are not proved, the others would mostly take as long to say the same. The
  // next few may yet give a counterexample.
  Attempts attempt_sizes(const Subject& subject, const Job& job) {
    constexpr std::size_t kTriedAnyway = 3;
    Attempts attempts(subject.sizes.size());
    const auto make = [&](std::size_t index) {
      const Sizes& sizes = subject.sizes[index];
      const std::string what = subject.variant->name + " " + describe(*subject.contract, sizes);
      progress_(done_, total_, what);
      attempts[index] = prover_.attempt(*subject.variant, job, sizes);
      progress_(++done_, total_, what);
    };
    make(0);
    const Attempt::Result first = attempts[0]->result;
    const std::size_t count = first == Attempt::Result::proved ? attempts.size()
                              : first == Attempt::Result::fails
                                  ? 1
                                  : std::min(kTriedAnyway, attempts.size());
    parallel_for(count - 1, settings_.jobs, [&](std::size_t index) { make(index + 1); });
    done_ += attempts.size() - count;
    return attempts;
  }

  void add_attempt(const JobSpec& spec, Job job, const std::string& sizes, Attempt& attempt,
                   JobResult& result) {
    std::erase_if(result.capabilities, [&](Capability capability) {
      return std::ranges::count(attempt.capabilities, capability) == 0;
    });
    if (attempt.result == Attempt::Result::proved || has_error(result.findings)) return;
    if (attempt.result == Attempt::Result::not_proved) {
      Finding& obstacle = attempt.obstacle;
      if (std::ranges::count(result.findings, obstacle.topic, &Finding::topic) != 0) return;
      if (result.cannot_run.empty()) result.cannot_run = obstacle.message;
      obstacle.details.push_back("At the sizes " + sizes);
      return result.findings.push_back(std::move(obstacle));
    }
    has_failed_ = true;
    job.calls().cases = attempt.cases;
    result.findings = attempt.failure.findings;
    if (diagnoser_) diagnoser_->diagnose(spec, job, attempt.failure).add_to(result.findings);
  }

  Words command_for(const Subject& subject, const Row& row) const {
    const Variant& variant = *subject.variant;
    const std::string file = variant.file;
    Words words = Words{"prove", file.starts_with('-') ? "./" + file : file} +
                  options_for_row(settings_, variant, *subject.source, row);
    if (variant.contracts.size() > 1) words = words + Words{"--filter", row.algorithm};
    if (settings_.effort != ProveSettings().effort)
      words = words + Words{"--effort", std::to_string(settings_.effort)};
    return words;
  }

  const ProveSettings& settings_;
  Session& session_;
  const ProgressListener& progress_;
  const Runner emulator_;
  Prover prover_;
  std::optional<diagnose::Diagnoser> diagnoser_;
  std::atomic<std::size_t> done_ = 0, total_ = 0;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

Report run(const ProveSettings& settings, const ProgressListener& progress) {
  if (settings.backend == Backend::gpu)
    throw UsageError("a proof needs a check in the emulator, which --backend gpu leaves out");
  Session session(settings);
  std::vector<Variant> variants;
  Report report = check(settings, session, variants, progress);
  report.plan = digest_of_parts({"prove", report.plan, std::to_string(settings.effort)});
  std::vector<Subject> subjects = subjects_of(settings, variants, report.results);
  if (!subjects.empty()) report.notes.emplace_back(kWhatIsTrusted);
  Proofs(settings, session, progress).run(std::move(subjects));
  return report;
}

}  // namespace assay::prove
