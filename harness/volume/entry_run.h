#pragma once

#include <string>
#include <vector>

#include "harness/diagnose/diagnoser.h"
#include "harness/volume/device_run.h"

namespace assay::volume {

// The fresh inputs of one entry point, by one build on one runner, over any number of turns.
class EntryRun {
 public:
  // The diagnoser may be null.
  EntryRun(const CheckSettings& settings, Session& session, diagnose::Diagnoser* diagnoser,
           const JobSpec& spec, const Contract& contract);

  // Ends early at a failure or an interrupt. The result counts this turn's inputs alone. Only the
  // time spent on inputs is taken from `seconds`.
  JobResult take_turn(const JobSpec& spec, double& seconds);

  bool has_inputs_left() { return next_draw(draws_) != nullptr; }
  // Empty while the trusted side runs on the device.
  const std::string& why_on_host() const { return why_on_host_; }
  // Empty unless a batch was too large for the host code, and smaller ones took its place.
  const std::string& why_smaller() const { return why_smaller_; }

 private:
  void run_on_device(std::optional<DeviceRun>& device, const JobSpec& spec, const Job& job,
                     Draw& draw, double seconds, JobResult& result);
  void run_on_host(const JobSpec& spec, const Job& job, Draw& draw, JobResult& result);
  void count(Draw& draw, std::uint64_t items, JobResult& result);
  void report(const JobSpec& spec, const Job& job, JobResult failed, JobResult& result);

  Session& session_;
  diagnose::Diagnoser* diagnoser_;
  const Contract& contract_;
  const unsigned cores_;
  CaseRequest request_;
  std::vector<Draw> draws_;
  std::uint64_t checked_width_ = 1;  // of the widest ordinary case
  std::uint64_t most_items_ = kUnbounded;
  std::string why_on_host_, why_smaller_;
};

}  // namespace assay::volume
