#include "harness/diagnose/trials.h"

#include <limits>

#include "harness/base/interrupt.h"
#include "harness/compile/digest.h"
#include "harness/contracts/cases/budget.h"

namespace assay::diagnose {
namespace {

// Starting a worker, and then opening the card or decoding the PTX.
double seconds_to_start(const LoadRequest& load) {
  if (load.backend == Backend::gpu) return 0.3;
  std::size_t bytes = 0;
  for (const std::string& module : load.modules) bytes += module.size();
  return 0.015 * double(1 + (bytes >> 18));
}

}  // namespace

std::string digest_of_calls(const Calls& calls) {
  std::vector<std::string> parts;
  parts.reserve(calls.size());
  for (const Case& call : calls) parts.push_back(digest_of_case(call));
  return digest_of_parts(parts);
}

double estimated_seconds(const Contract& contract, const Calls& calls, Backend backend) {
  const CaseRequest request{.target = backend == Backend::gpu ? Target::gpu : Target::emulator};
  const Budget budget(contract, request);
  double seconds = 0;
  for (const Case& call : calls) {
    if (!budget.possible(call)) return std::numeric_limits<double>::infinity();
    seconds += budget.seconds(call);
  }
  return seconds;
}

Trials::Trials(Session& session, Job job) : session_(session), job_(std::move(job)) {
  job_.load.probe = Probe::none;
  job_.work = EntryCalls{
      .contract = job_.calls().contract, .search = job_.calls().search, .keeps_last_outputs = true};
}

JobResult Trials::run(const Calls& calls, std::uint64_t seed) const {
  Job job = job_;
  job.calls().cases = calls;
  job.seed = seed;
  return session_.execute(job);
}

const std::set<std::string>& Trials::faults_of(const Calls& calls) {
  const auto [entry, is_new] = known_.try_emplace(digest_of_calls(calls));
  if (!is_new) return entry->second;
  const JobResult result = run(calls, job_.seed);
  if (result.faults.size() == calls.size()) entry->second = result.faults.back();
  for (const Finding& finding : result.findings) {
    if (finding.kind == Kind::hang) seconds_left_ = 0;  // each takes far longer than its estimate
  }
  return entry->second;
}

bool Trials::shows(const Calls& calls, const std::string& fault) {
  return faults_of(calls).contains(fault);
}

Fails Trials::within(double seconds, const std::string& fault) {
  seconds_left_ = seconds;
  ran_out_ = false;
  return [this, fault](const Calls& calls) {
    if (known_.contains(digest_of_calls(calls))) return shows(calls, fault);
    const double cost = seconds_to_start(job_.load) +
                        estimated_seconds(*job_.calls().contract, calls, job_.load.backend) *
                            (job_.is_debug_build ? 10 : 1);
    if (is_interrupted()) seconds_left_ = 0;
    ran_out_ |= cost > seconds_left_;
    if (cost > seconds_left_) return false;
    seconds_left_ -= cost;
    return shows(calls, fault);
  };
}

}  // namespace assay::diagnose
