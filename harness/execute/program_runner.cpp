#include "harness/execute/program_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <regex>

#include "harness/base/text.h"
#include "harness/execute/reruns.h"
#include "harness/execute/worker.h"

namespace assay {
namespace {

constexpr std::size_t kMostKeptOutput = 64 << 20;

std::regex compiled_pattern(const std::string& pattern) {
  auto flags = std::regex::ECMAScript | std::regex::multiline;
#ifdef __GLIBCXX__
  flags |=
      std::regex_constants::__polynomial;  // the default matcher overflows the stack on long lines
#endif
  try {
    return std::regex(pattern, flags);
  } catch (const std::regex_error& error) {
    throw UsageError(fmt::format("--expect-output: '{}' is not a regular expression: {}", pattern,
                                 error.what()));
  }
}

void judge_undefined_copies(Reruns& reruns, const ProgramRun& first, JobResult& result) {
  try {
    const std::string changed = reruns.what_depends_on_poison(first);
    if (changed.empty()) return;
    for (Finding copy : first.outcome.undefined_copies) {
      copy.details.push_back(fmt::format("The program's {} changes with those bytes.", changed));
      result.findings.push_back(std::move(copy));
    }
  } catch (const CannotRun& error) {
    result.cannot_run = error.what();
  }
}

// A -G build is there for the faults that the optimiser erases. It runs on copies of the program's
// files and far more slowly, so the program's own verdict on that run says little.
void keep_what_debug_build_adds(JobResult& result) {
  std::erase_if(result.findings, [](const Finding& finding) {
    return finding.severity != Severity::error ||
           (finding.kind != Kind::out_of_bounds && finding.kind != Kind::undefined_value &&
            finding.kind != Kind::barrier);
  });
  for (Finding& finding : result.findings) mark_debug_build(finding);
  result.cases = 0;
  result.waived.clear();
}

class ProgramRunner {
 public:
  explicit ProgramRunner(const Job& job)
      : job_(job), program_(std::get<WholeProgram>(job.work)), history_(*program_.history) {}

  JobResult run() {
    Reruns reruns(std::bind_front(&ProgramRunner::run_once, this), history_.file_copies.path());
    // A GPU tells of no undefined bytes, so its run is never repeated.
    const ProgramRun first = job_.load.backend == Backend::gpu ? run_once(kUsualPoison, {})
                             : job_.is_debug_build             ? reruns.run_again()
                                                               : reruns.run_first();
    JobResult result = judge(first, reruns);
    if (job_.is_debug_build) {
      keep_what_debug_build_adds(result);
    } else {
      for (const Finding& copy : first.outcome.undefined_copies)
        history_.undefined_copies.insert(fault_name(copy));
    }
    if (may_owe_pass_to_seed(first, result)) try_other_approximations(reruns, result);
    return result;
  }

 private:
  // A long run has operands enough to meet both ends of each error bound.
  bool may_owe_pass_to_seed(const ProgramRun& run, const JobResult& result) const {
    constexpr std::uint64_t kLongRun = 50'000'000;
    return job_.load.backend != Backend::gpu && !job_.is_debug_build &&
           run.instructions < kLongRun && run.outcome.exit_status == 0 &&
           result.cannot_run.empty() && !has_error(result.findings) &&
           std::ranges::any_of(job_.load.modules, [](const std::string& ptx) {
             return ptx.find(".approx") != ptx.npos || ptx.find("div.full") != ptx.npos;
           });
  }

  // The seed's lowest bit sends every approximate result to the other end of its bound.
  void try_other_approximations(Reruns& reruns, JobResult& result) {
    const auto errors_with = [&](std::uint64_t seed) {
      seed_ = seed;
      std::vector<Finding> errors = judge(reruns.run_again(), reruns).findings;
      std::erase_if(errors, [](const Finding& one) { return one.severity != Severity::error; });
      return errors;
    };
    std::vector<Finding> errors = errors_with(job_.seed ^ 1);
    // Some programs fail whenever they are run a second time.
    if (errors.empty() || !errors_with(job_.seed).empty()) return;
    for (Finding& error : errors) {
      error.details.emplace_back(
          "Seen in a second run, with approximate results at the other end of their error bounds.");
      result.findings.push_back(std::move(error));
    }
  }

  ProgramRun run_once(std::uint8_t poison, const FileCopies& copies) {
    ProgramRun run{.was_shown = !std::exchange(history_.has_shown_output, true)};
    const auto listen = [&](const std::string& out, const std::string& err) {
      if (run.out.size() + run.err.size() < kMostKeptOutput) {
        run.out += out;
        run.err += err;
      }
      if (!run.was_shown) return;
      std::fwrite(out.data(), 1, out.size(), stdout);
      std::fflush(stdout);
      std::fwrite(err.data(), 1, err.size(), stderr);
    };
    const ReplayedInput input(history_.input);
    Worker worker(input.descriptor());
    worker.use_registers(job_.registers);
    const Timeouts timeouts{.seconds = job_.timeout_seconds.value_or(600),
                            .hang_advice = "If the program is only slow, --timeout allows more.",
                            .has_failed =
                                [&](std::vector<Finding> findings) {
                                  accept(job_.accepted, findings);
                                  return has_error(findings);
                                },
                            .seconds_once_failed = job_.timeout_seconds.value_or(120),
                            .tell_progress = program_.tell_progress};
    const Outcome loaded = worker.ask({.action = Request::Action::load,
                                       .load = job_.load,
                                       .poison = poison,
                                       .seed = seed_,
                                       .file_copies = copies},
                                      {std::max(timeouts.seconds, 60.0)}, listen);
    run.outcome = loaded;
    if (!loaded.worker_ends) {
      run.outcome = worker.ask(
          {.action = Request::Action::run_program, .program_arguments = program_.arguments},
          timeouts, listen);
      // Static constructors ran during the load.
      for (const auto list : {&Outcome::findings, &Outcome::undefined_copies}) {
        std::vector<Finding>& all = run.outcome.*list;
        all.insert(all.begin(), (loaded.*list).begin(), (loaded.*list).end());
      }
      run.outcome.launches += loaded.launches;
    }
    run.capabilities = worker.covered_capabilities();
    run.instructions = worker.instructions();
    run.only_copies = worker.only_copies();
    if (run.was_shown && !run.out.empty() && run.out.back() != '\n') std::fputc('\n', stdout);
    return run;
  }

  std::optional<Finding> own_verdict(const ProgramRun& run) const {
    Finding finding{
        .kind = Kind::exit_status,
        .message = fmt::format("the program exited with status {}", *run.outcome.exit_status)};
    if (run.outcome.exit_status == 0) {
      if (!program_.expected_output) return std::nullopt;
      const std::regex pattern = compiled_pattern(*program_.expected_output);
      if (std::regex_search(run.out, pattern) || std::regex_search(run.err, pattern))
        return std::nullopt;
      finding = {.kind = Kind::mismatch,
                 .message = fmt::format("the program printed nothing that matches '{}'",
                                        *program_.expected_output)};
    }
    const std::string printed = run.out + run.err;
    const std::vector<std::string_view> lines = split(trim(printed), '\n');
    for (std::size_t i = lines.size() - std::min<std::size_t>(lines.size(), 10);
         !run.was_shown && i < lines.size(); ++i) {
      if (!lines[i].empty())
        finding.details.push_back(fmt::format("printed: {}", lines[i].substr(0, 500)));
    }
    return finding;
  }

  // A -G build may fail only by being slow, so the copies that were harmless before stay so.
  std::vector<Finding> suspect_copies(const Outcome& outcome) const {
    std::vector<Finding> copies = outcome.undefined_copies;
    std::erase_if(copies, [&](const Finding& copy) {
      return job_.is_debug_build && history_.undefined_copies.contains(fault_name(copy));
    });
    return copies;
  }

  JobResult judge(const ProgramRun& run, Reruns& reruns) const {
    const Outcome& outcome = run.outcome;
    JobResult result{.capabilities = run.capabilities,
                     .findings = outcome.findings,
                     .cases = 1,
                     .suspect_kernels = {outcome.kernels.begin(), outcome.kernels.end()},
                     .cannot_run = outcome.cannot_run,
                     .instructions = run.instructions};
    accept(job_.accepted, result.findings);
    const std::vector<int>& skips = program_.skip_statuses;
    if (!outcome.exit_status) {
      if (result.cannot_run.empty()) result.cannot_run = "the program did not run to its end";
    } else if (std::find(skips.begin(), skips.end(), *outcome.exit_status) != skips.end()) {
      result.waived = fmt::format("the program waived itself with status {}", *outcome.exit_status);
    } else if (const std::optional<Finding> failure = own_verdict(run)) {
      add_likely_causes(suspect_copies(outcome), result.findings);
      result.findings.push_back(*failure);
    } else if (!outcome.undefined_copies.empty() && !has_error(result.findings)) {
      judge_undefined_copies(reruns, run, result);
    }
    if (run.only_copies) {
      result.findings.push_back(
          {.kind = Kind::build,
           .severity = Severity::warning,
           .message = "the program has no kernel, so only its runtime calls were checked",
           .advice = "If it should have one, is a -D or a source missing?"});
    } else if (outcome.launches == 0 && result.cannot_run.empty() && result.waived.empty()) {
      result.cannot_run = "no kernel was launched, so none was checked";
    }
    accept(job_.accepted, result.findings);
    return result;
  }

  const Job& job_;
  const WholeProgram& program_;
  ProgramHistory& history_;
  std::uint64_t seed_ = job_.seed;
};

}  // namespace

void validate_expected_output(const std::string& pattern) { compiled_pattern(pattern); }

JobResult run_program(const Job& job) { return ProgramRunner(job).run(); }

}  // namespace assay
