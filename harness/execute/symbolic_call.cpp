#include "harness/execute/symbolic_call.h"

#include <algorithm>

#include "harness/execute/worker.h"

namespace assay {

SymbolicResult run_symbolic_call(const Job& job, const Call& call) {
  // A run near the input is short, and host code that hangs is for the check to report.
  const Timeouts timeouts = job.load.probe == Probe::terms
                                ? Timeouts{job.timeout_seconds.value_or(3600)}
                                : Timeouts{std::min(job.timeout_seconds.value_or(20), 20.0)};
  Worker worker;
  worker.use_registers(job.registers);
  Outcome outcome = worker.ask({.action = Request::Action::load, .load = job.load}, timeouts);
  if (!outcome.worker_ends && !has_error(outcome.findings))
    outcome = worker.ask({.call = call}, timeouts);

  SymbolicResult result{.capabilities = worker.covered_capabilities(),
                        .is_repeatable = !outcome.probed.empty()};
  symbolic::Run& run = result.run;
  if (result.is_repeatable) run = unpack<symbolic::Run>(outcome.probed);
  const auto error = std::ranges::find(outcome.findings, Severity::error, &Finding::severity);
  if (run.stop || (!outcome.worker_ends && error == outcome.findings.end())) return result;
  const bool has_finding = error != outcome.findings.end();
  run.stop = {static_cast<std::uint32_t>(run.places.size()),
              has_finding ? error->message : outcome.cannot_run};
  run.places.push_back(has_finding ? symbolic::Place{error->file, error->line} : symbolic::Place{});
  return result;
}

}  // namespace assay
