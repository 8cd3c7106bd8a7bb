#include "harness/volume/entry_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "harness/base/interrupt.h"
#include "harness/contracts/items.h"
#include "harness/plan/case_source.h"

namespace assay::volume {
namespace {

// How long an interrupt may wait, and how long other sizes than the usual ones get at a time.
constexpr double kLongestRequest = 0.5, kShortestRequest = 0.05;

}  // namespace

EntryRun::EntryRun(const CheckSettings& settings, Session& session, diagnose::Diagnoser* diagnoser,
                   const JobSpec& spec, const Contract& contract)
    : session_(session),
      diagnoser_(diagnoser),
      contract_(contract),
      cores_(settings.jobs),
      request_(session.limits_for(*spec.runner)) {
  request_.seed = derive_seed(settings.seed, spec.runner->gpu.ordinal);
  request_.only = filters_for(*spec.variant, contract);
  draws_ = plan_draws(contract, request_, settings.shard);
  CaseRequest of_check = request_;
  of_check.depth = settings.depth;
  for (const Case& checked : generate_cases(contract, of_check))
    checked_width_ = std::max(checked_width_, call_width(contract, checked.sizes));
}

JobResult EntryRun::take_turn(const JobSpec& spec, double& seconds) {
  const Job job = session_.make_job(spec, contract_, {});
  JobResult result{.capabilities = spec.capabilities};
  std::optional<DeviceRun> device;
  while (seconds > 0 && !is_interrupted() && result.findings.empty() && result.cannot_run.empty()) {
    Draw* draw = next_draw(draws_);
    if (draw == nullptr) break;
    auto start = std::chrono::steady_clock::now();
    if (!why_on_host_.empty()) {
      run_on_host(spec, job, *draw, result);
    } else {
      try {
        if (!device) device.emplace(spec, job, request_);
        start = std::chrono::steady_clock::now();
        run_on_device(device, spec, job, *draw,
                      std::min(seconds, draw == draws_.data() ? kLongestRequest : kShortestRequest),
                      result);
      } catch (const CannotRun& error) {
        why_on_host_ = error.what();
        device.reset();
        continue;
      }
    }
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    draw->seconds += spent.count();
    seconds -= spent.count();
  }
  return result;
}

void EntryRun::run_on_device(std::optional<DeviceRun>& device, const JobSpec& spec, const Job& job,
                             Draw& draw, double seconds, JobResult& result) {
  Batches batches = device->run(draw, seconds, most_items_);
  result.capabilities = device->covered_capabilities();
  // A grid or an allocation that is too large for the device need not be the kernel's fault.
  const std::uint64_t width = call_width(contract_, draw.sizes);
  const auto refusal = std::ranges::find(batches.findings, Kind::runtime_error, &Finding::kind);
  if (refusal != batches.findings.end() && std::min(width, most_items_) > checked_width_) {
    most_items_ = std::max(checked_width_, std::min(width, most_items_) / 4);
    why_smaller_ = fmt::format("with {}, {}", describe(contract_, draw.sizes), refusal->message);
    return device.reset();
  }
  count(draw, batches.right_items, result);
  if (batches.findings.empty()) return;
  // As an ordinary case, it can be shrunk, saved and traced.
  for (const Case& suspect : batches.suspects) {
    Job again = job;
    again.calls().cases = {suspect};
    JobResult failed = session_.execute(again);
    if (has_error(failed.findings)) return report(spec, again, std::move(failed), result);
  }
  result.findings = std::move(batches.findings);
  for (Finding& finding : result.findings) {
    finding.details.emplace_back(
        "--for saw this once, and the same inputs did not show it again: it may depend on timing, "
        "or on earlier calls");
  }
}

// Several Jobs at once, so that some compute answers while others move bytes.
void EntryRun::run_on_host(const JobSpec& spec, const Job& job, Draw& draw, JobResult& result) {
  constexpr unsigned kMostJobs = 4;
  constexpr std::uint64_t kMostCases = 256, kLeastWidth = 1 << 16;
  const bool on_gpu = request_.target == Target::gpu;
  const double cost = on_gpu ? 2e8 * cores_ : 2e6, bytes = on_gpu ? 32 << 20 : 1 << 18;
  const Sizes& sizes = draw.sizes =
      batch_of(contract_, request_, draw.sizes,
               {cost, bytes, std::min(std::max(checked_width_, kLeastWidth), draw.left)});
  const std::uint64_t items = call_width(contract_, sizes);
  const std::uint64_t cases_each = std::clamp<std::uint64_t>(
      std::uint64_t(std::min(cost / call_cost(contract_, sizes),
                             bytes / bytes_of_input(contract_, sizes) / double(items))),
      1, kMostCases);

  std::vector<Job> jobs;
  for (std::uint64_t number = 0;
       number * items < draw.left && number < std::min(cores_, kMostJobs) * cases_each; ++number) {
    if (number % cases_each == 0) jobs.push_back(job);
    jobs.back().calls().stops_at_failure = true;
    jobs.back().calls().cases.push_back(case_of(contract_, draw, number * items, items));
  }
  std::vector<JobResult> results(jobs.size());
  parallel_for(jobs.size(), cores_,
               [&](std::size_t index) { results[index] = session_.execute(jobs[index]); });
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    JobResult& one = results[index];
    if (has_error(one.findings)) return report(spec, jobs[index], std::move(one), result);
    result.cannot_run = one.cannot_run;
    if (!one.cannot_run.empty()) return;
    if (one.capabilities.size() < result.capabilities.size())
      result.capabilities = one.capabilities;
    keep_largest(result.ulp_errors, one.ulp_errors);
    count(draw, one.cases * items, result);
  }
}

void EntryRun::count(Draw& draw, std::uint64_t items, JobResult& result) {
  const std::uint64_t fresh = draw.advance(items);
  const Sizes& usual = draws_.front().sizes;
  add_to(result.fresh_inputs, {.count = fresh,
                               .on_host = why_on_host_.empty() ? 0 : fresh,
                               .sizes = describe_item(contract_, usual),
                               .at_sizes = &draw == draws_.data() ? fresh : 0,
                               .item_bytes = input_bytes_of_item(contract_, usual),
                               .are_prepared = prepares_inputs(contract_),
                               .are_nonces = contract_.searched != nullptr});
}

void EntryRun::report(const JobSpec& spec, const Job& job, JobResult failed, JobResult& result) {
  if (diagnoser_ != nullptr) diagnoser_->diagnose(spec, job, failed).add_to(failed.findings);
  result.findings = std::move(failed.findings);
  result.capabilities = failed.capabilities;
  result.cases += failed.cases;
}

}  // namespace assay::volume
