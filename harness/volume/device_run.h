#pragma once

#include <memory>
#include <optional>

#include "harness/execute/job.h"
#include "harness/execute/worker.h"
#include "harness/plan/session.h"
#include "harness/volume/draws.h"

namespace assay::volume {

// What some batches of a draw have shown.
struct Batches {
  std::uint64_t right_items = 0;
  // If the next batch failed: what was seen, and calls that may show it again, the smallest first.
  std::vector<Finding> findings;
  std::vector<Case> suspects;
};

// A worker that draws inputs on its device, and runs the kernel and the trusted side there.
// Whatever is amiss with the trusted side is a CannotRun with the reason, and never a finding.
class DeviceRun {
 public:
  // `job` has no cases.
  DeviceRun(const JobSpec& spec, const Job& job, CaseRequest request);

  // Makes the draw's batch as large as suits the device, and leaves its numbers as they are.
  Batches run(Draw& draw, double seconds, std::uint64_t most_items = kUnbounded);
  std::vector<Capability> covered_capabilities() const { return worker_.covered_capabilities(); }

 private:
  Request request_for(const Draw& draw, double seconds);
  // The trusted side's inputs for some items of a request, as the host draws them.
  Item drawn_on_host(const Draw& draw, std::uint64_t first, std::uint64_t items) const;
  void hold_against_host(const Item& batch, const DeviceItems& items) const;
  Batches confirm(const Draw& draw, const VolumeOutcome& outcome) const;
  Batches confirm_winner(const Draw& draw, const DeviceItems& nonce) const;

  const Job& job_;
  const Contract& contract_;
  const Contract& trusted_;  // the same, or the hash of a search
  const CaseRequest request_;
  VolumeRequest trusted_side_;  // until the worker has it
  Worker worker_;
};

}  // namespace assay::volume
