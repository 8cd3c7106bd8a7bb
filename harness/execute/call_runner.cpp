#include "harness/execute/call_runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/contracts/cases.h"
#include "harness/execute/kept_memory.h"
#include "harness/execute/sampled_outputs.h"
#include "harness/execute/user_algorithms.h"

namespace assay {
namespace {

// No byte can be right under both of two different fills.
constexpr std::array<std::uint8_t, 2> kPoisons = {0xa5, 0x5a};
// A kernel that always crashes has nothing more to tell after a few cases.
constexpr int kMostDeaths = 3;
constexpr std::size_t kMostPrintedBytes = 2000;

std::uint8_t other_poison(std::uint8_t poison) { return kPoisons[poison == kPoisons[0] ? 1 : 0]; }

bool has_kind(const std::vector<Finding>& findings, Kind kind) {
  return std::any_of(findings.begin(), findings.end(),
                     [&](const Finding& finding) { return finding.kind == kind; });
}

// Host code that notices an error and then gives up has not recovered from it.
void blame_runtime_errors(std::vector<Finding>& findings) {
  for (Finding& finding : findings) {
    if (finding.kind == Kind::runtime_error) finding.severity = Severity::error;
  }
}

std::uint64_t output_bytes(const Call& call) {
  std::uint64_t bytes = 0;
  for (const CallArgument& argument : call.arguments)
    bytes += argument.role == Role::output ? argument.value : 0;
  return bytes;
}

class CallRunner {
 public:
  CallRunner(const Job& job, std::unique_ptr<Worker>& worker, ExpectedMemo& expected,
             unsigned threads)
      : job_(job),
        calls_(job.calls()),
        worker_(worker),
        expected_(expected),
        threads_(threads),
        on_gpu_(job.load.backend == Backend::gpu),
        kept_(*calls_.contract, calls_.cases) {
    result_.capabilities = job.load.capabilities;
  }

  JobResult run() {
    try {
      run_cases();
    } catch (const CannotRun& error) {
      // A user's prepare function has failed. What the kernel has shown so far still stands.
      result_.cannot_run = error.what();
    }
    result_.findings = log_.take();
    return result_;
  }

 private:
  void run_cases() {
    for (std::size_t index = 0; index < calls_.cases.size() && goes_on() && prepare_worker();
         ++index)
      run_case(index);
    if (!has_stopped_ && calls_that_kept_memory_ > 1 && (has_sampled_ || !worker_->has_ended()) &&
        prepare_worker())
      look_for_leak();
    kept_.call_again([this](std::size_t index, bool reloads) {
      if (!goes_on() || !(reloads ? reload() : prepare_worker())) return false;
      Outcome outcome = call(index, request_for(calls_.cases[index]));
      record_case(index, outcome, ", with no memory kept from a larger call");
      return true;
    });
  }

  bool goes_on() const {
    if (has_stopped_ || (result_.first_failure && calls_.stops_at_failure)) return false;
    if (calls_.stops_at_interrupt && is_interrupted()) throw CannotRun(kInterrupted);
    return true;
  }

  Timeouts timeouts_for(double cost) const {
    if (job_.timeout_seconds) return {*job_.timeout_seconds};
    if (!on_gpu_) return {.seconds = 600, .stalled_seconds = 20};
    // Allows for a kernel that uses one warp of the card, and for others sharing it.
    return {.seconds = 600,
            .stalled_seconds = 15 + cost / 1e9,
            .hang_advice = "If the kernel is only slow, --timeout allows more."};
  }

  Outcome ask(const Request& request, const Timeouts& timeouts) {
    printed_.clear();
    Outcome outcome =
        worker_->ask(request, timeouts, [&](const std::string& out, const std::string& err) {
          printed_ += out + err;
          printed_.erase(0, printed_.size() - std::min(printed_.size(), kMostPrintedBytes));
        });
    result_.capabilities = worker_->covered_capabilities();
    // An earlier fault stands, and might not show in a second run.
    result_.lacked_gpu_memory |= worker_->lacked_gpu_memory() && !log_.has_error();
    has_sampled_ = request.call.sample_blocks && !on_gpu_;
    // Host code that works on the results of a sample may rightly give up, or wait for the rest.
    if (worker_->saw_undetermined() && outcome.cannot_run.empty()) {
      std::erase_if(outcome.findings, [](const Finding& finding) {
        return finding.kind == Kind::crash || finding.kind == Kind::hang ||
               finding.kind == Kind::runtime_error;
      });
      return outcome;
    }
    if (!outcome.worker_ends) return outcome;
    if (result_.cannot_run.empty())
      result_.cannot_run =
          outcome.cannot_run.empty() ? "a case did not run to its end" : outcome.cannot_run;
    has_stopped_ = ++deaths_ == kMostDeaths || !outcome.cannot_run.empty() ||
                   has_kind(outcome.findings, Kind::hang);
    return outcome;
  }

  // Blocks that never ran may have left the code's own state half made, so a sampled call is the
  // last of its process. The next process first gets one small call, to make its tables whole.
  bool prepare_worker() {
    if (!std::exchange(has_sampled_, false)) return (is_loaded_ && !worker_->has_ended()) || load();
    if (!reload()) return false;
    if (calls_.cases.front().sample_blocks) return true;
    const Request request = request_for(calls_.cases.front());
    kept_.note(calls_.cases.front().sizes, ask(request, timeouts_for(request.call.cost)).kept);
    return !worker_->has_ended();
  }

  // A new process takes long to open a GPU, but faulty code may have damaged the old one.
  bool reload() {
    if (!on_gpu_ || log_.has_error() || !worker_->unload()) worker_.reset();
    return load();
  }

  bool load() {
    if (!worker_ || worker_->has_ended()) worker_ = std::make_unique<Worker>();
    worker_->use_registers(job_.registers);
    Request request{.action = Request::Action::load, .load = job_.load, .seed = job_.seed};
    request.load.capabilities = result_.capabilities;
    Outcome outcome = ask(request, {std::max(60.0, job_.timeout_seconds.value_or(0))});
    record(std::move(outcome.findings), {});
    kept_.note({}, {});
    is_loaded_ = !outcome.worker_ends;
    has_stopped_ = !is_loaded_;
    return is_loaded_;
  }

  // The poison and the schedule follow from the case alone, so that it repeats wherever it stands.
  Request request_for(const Case& test_case) const {
    const std::uint64_t mark = std::stoull(digest_of_case(test_case).substr(0, 15), nullptr, 16);
    Request request{.call = make_call(*calls_.contract, test_case),
                    .poison = kPoisons[mark % 2],
                    .seed = derive_seed(job_.seed, mark)};
    request.call.returns_outputs = calls_.compares_outputs;
    request.call.cost = cost_to_allow(*calls_.contract, test_case.sizes);
    request.hang_budget = hang_budget_for(request.call.cost, job_.is_debug_build);
    return request;
  }

  void run_case(std::size_t index) {
    constexpr std::uint64_t kLargestRunTwice = 1 << 20;
    const Case& test_case = calls_.cases[index];
    Request request = request_for(test_case);
    result_.faults.emplace_back();
    result_.probed.emplace_back();
    if (index + 1 == calls_.cases.size() && !log_.has_error())
      request.timed_repeats = calls_.timed_repeats;
    bool passed = call_in_turn(index, request);
    // The emulator knows which bytes were written. On a GPU only a second poison shows it.
    if (passed && !has_stopped_ && on_gpu_ && request.timed_repeats == 0 &&
        output_bytes(request.call) <= kLargestRunTwice) {
      request.poison = other_poison(request.poison);
      passed = call_in_turn(index, request);
    }
    if (passed && !has_sampled_) kept_.note_pass(index);
    ++result_.cases;
  }

  bool call_in_turn(std::size_t index, const Request& request) {
    const std::size_t allocations = kept_.allocations();
    Outcome outcome = call(index, request);
    if (kept_.allocations() > allocations) ++calls_that_kept_memory_;
    result_.probed.back() = std::move(outcome.probed);
    if (calls_.keeps_last_outputs && index + 1 == calls_.cases.size())
      result_.last_outputs = std::move(outcome.outputs);
    if (!outcome.seconds.empty()) result_.seconds = outcome.seconds;
    return record_case(index, outcome);
  }

  Outcome call(std::size_t index, const Request& request) {
    const Case& test_case = calls_.cases[index];
    Outcome outcome = ask(request, timeouts_for(request.call.cost));
    if (!outcome.worker_ends && calls_.compares_outputs) {
      try {
        has_sampled_ ? judge_sample(test_case, request, outcome)
                     : judge(test_case, request.poison, outcome);
      } catch (const CannotRun& error) {
        // A user's reference has failed. What the kernel has shown so far still stands.
        result_.cannot_run = error.what();
        has_stopped_ = true;
      }
    }
    kept_.note(test_case.sizes, outcome.kept);
    result_.launches += outcome.launches;
    return outcome;
  }

  // Returns whether it passed.
  bool record_case(std::size_t index, Outcome& outcome, std::string_view circumstance = "") {
    const Case& test_case = calls_.cases[index];
    if (has_kind(outcome.findings, Kind::crash)) blame_runtime_errors(outcome.findings);
    note_undecided(index, outcome.findings);
    accept(job_.accepted, outcome.findings);
    for (const Finding& finding : outcome.findings) {
      if (finding.severity == Severity::error) result_.faults[index].insert(fault_name(finding));
    }
    const bool passed = !outcome.worker_ends && !has_error(outcome.findings);
    if (!passed) result_.suspect_kernels.insert(outcome.kernels.begin(), outcome.kernels.end());
    record(std::move(outcome.findings),
           fmt::format("In the case {} ({}){}", describe(*calls_.contract, test_case.sizes),
                       test_case.purpose, circumstance));
    if (!result_.first_failure && log_.has_error()) result_.first_failure = index;
    return passed;
  }

  // A -G build is slow, so it gets the first few cases of each finding.
  void note_undecided(std::size_t index, const std::vector<Finding>& findings) {
    constexpr int kMostCases = 16;
    bool is_wanted = false;
    for (const Finding& finding : findings)
      is_wanted |= finding.needs_debug_build && ++undecided_[fault_name(finding)] <= kMostCases;
    if (is_wanted) result_.undecided_cases.push_back(index);
  }

  void judge(const Case& test_case, std::uint8_t poison, Outcome& outcome) {
    const auto expected = expected_.get(*calls_.contract, test_case, calls_.search, threads_);
    // Poison that a kernel copied into the output was written, though it does not look so.
    const auto& known = outcome.undefined_outputs;
    const auto was_computed = [](const UndefinedOutput& bytes) {
      return bytes.finding.kind == Kind::undefined_value;
    };
    if (!known.empty() && std::all_of(known.begin(), known.end(), was_computed)) poison = ~poison;
    std::vector<Finding> wrong = compare_outputs(*calls_.contract, test_case, *expected,
                                                 outcome.outputs, calls_.search, poison);
    // The emulator knows that all was written, so a byte equals the poison by chance.
    if (!on_gpu_ && known.empty() && has_kind(wrong, Kind::unwritten_output)) {
      wrong = compare_outputs(*calls_.contract, test_case, *expected, outcome.outputs,
                              calls_.search, ~poison);
    }
    keep_largest(result_.ulp_errors,
                 ulp_errors(*calls_.contract, test_case, *expected, outcome.outputs));
    if (!wrong.empty()) add_likely_causes(std::move(outcome.undefined_copies), outcome.findings);
    for (UndefinedOutput& undefined : outcome.undefined_outputs) {
      const std::uint64_t compared = calls_.contract->comparator->compared_bytes(
          outcome.outputs[undefined.output], calls_.search);
      if (undefined.offset < compared && !has_kind(wrong, undefined.finding.kind)) {
        outcome.findings.push_back(std::move(undefined.finding));
      }
    }
    for (Finding& finding : wrong) outcome.findings.push_back(std::move(finding));
  }

  void judge_sample(const Case& test_case, Request request, Outcome& outcome) {
    const Contract& contract = *calls_.contract;
    const std::uint8_t poison = request.poison;
    std::vector<Finding> wrong;
    if (contract.searched != nullptr) {
      if (worker_->saw_undetermined()) return;
      wrong = compare_sampled_winners(contract, test_case, calls_.search, outcome, poison);
    } else {
      if (worker_->saw_undetermined()) {
        request.call.poisons_undetermined = true;
        if (!prepare_worker()) return;
        const Outcome other = ask(request, timeouts_for(request.call.cost));
        if (other.worker_ends) return;
        keep_items_that_agree(contract, test_case, other, outcome);
      }
      wrong = compare_sampled_items(contract, test_case,
                                    *expected_.get(contract, test_case, calls_.search, threads_),
                                    outcome, poison);
    }
    for (Finding& finding : wrong) outcome.findings.push_back(std::move(finding));
  }

  // Memory kept for each new size is a cache. Memory kept for the same call again is a leak.
  void look_for_leak() {
    Request request = request_for(calls_.cases.front());
    request.suspects_leak = true;
    Outcome outcome = ask(request, timeouts_for(request.call.cost));
    for (int repeat = 0; repeat < 3; ++repeat) {
      const std::size_t before = outcome.kept.size();
      if (!outcome.worker_ends) outcome = ask(request, timeouts_for(request.call.cost));
      if (outcome.worker_ends) return record(std::move(outcome.findings), {});
      if (outcome.kept.size() <= before) return;
    }
    record({*outcome.leak}, {});
  }

  void record(std::vector<Finding> findings, const std::string& context) {
    accept(job_.accepted, findings);
    if (!findings.empty() && !trim(printed_).empty()) {
      for (const std::string_view line : split(trim(printed_), '\n'))
        findings.back().details.push_back(fmt::format("printed: {}", line));
    }
    for (Finding& finding : findings) {
      // The comparison names the case itself.
      if (!context.empty() && finding.mismatch_map.rows.empty()) finding.details.push_back(context);
      if (job_.is_debug_build) mark_debug_build(finding);
      log_.add(std::move(finding));
    }
  }

  const Job& job_;
  const EntryCalls& calls_;
  std::unique_ptr<Worker>& worker_;
  ExpectedMemo& expected_;
  const unsigned threads_;
  const bool on_gpu_;
  KeptMemory kept_;
  JobResult result_;
  FindingLog log_;
  std::map<std::string, int> undecided_;  // how many cases have had each such finding
  std::string printed_;                   // the end of what the last request printed
  bool is_loaded_ = false, has_stopped_ = false, has_sampled_ = false;
  int deaths_ = 0, calls_that_kept_memory_ = 0;
};

}  // namespace

JobResult run_calls(const Job& job, std::unique_ptr<Worker>& worker, ExpectedMemo& expected,
                    unsigned reference_threads) {
  return CallRunner(job, worker, expected, reference_threads).run();
}

}  // namespace assay
