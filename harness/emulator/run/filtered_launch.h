#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <vector>

#include "harness/emulator/run/grid.h"

namespace assay::emulator {

// Tries a launch behind the conflict filter, on as many host threads as are allowed: first with
// each block by itself, and then with blocks that take turns to signal each other. Which of those
// holds, and all that it leaves, depend on the launch and the seed alone.
class FilteredLaunches {
 public:
  explicit FilteredLaunches(Machine& machine) : machine_(machine) {}

  // Nothing, with memory and `sample` as they were, if the launch must run with no filter.
  std::optional<Footprint> launch(const Program& program, const Launch& launch, u64 seed,
                                  SampleRecorder* sample);

  // For an observer's finding. False if no attempt is running, and so the finding stands.
  bool give_up();
  void forget() { unsuited_.clear(); }

 private:
  class Try;

  bool suits(const Launch& launch) const;

  Machine& machine_;
  std::vector<SpareWarps> spare_warps_{kMostBlocks};  // for each Grid of an attempt
  std::set<KernelId> unsuited_;                       // to taking turns
  std::atomic<bool>* is_given_up_ = nullptr;          // of the running attempt
};

}  // namespace assay::emulator
