#pragma once

#include <atomic>
#include <optional>
#include <set>
#include <vector>

#include "harness/emulator/run/grid.h"

namespace assay::emulator {

// Tries a launch behind the conflict filter: first with each block by itself, on as many host
// threads as are allowed, and then with its blocks interleaved. Which of those holds, and all that
// it leaves, depend on the launch and the seed alone.
class FilteredLaunches {
 public:
  FilteredLaunches(Machine& machine, SpareWarps& spare_warps)
      : machine_(machine), spare_warps_(spare_warps) {}

  // Nothing, with memory as it was, if the launch must run with no filter.
  std::optional<Footprint> launch(const Program& program, const Launch& launch, u64 seed);

  // For an observer's finding. False if no attempt is running, and so the finding stands.
  bool give_up();
  void forget() { unsuited_.clear(); }

 private:
  struct Request {
    const Program& program;
    const Launch& launch;
    u64 seed;
  };
  using Way = Footprint (FilteredLaunches::*)(const Request&, GlobalClaims&);

  bool suits(const Launch& launch) const;
  // Throws Rerun, but never Rerun::same_way.
  Footprint attempt(Way way, const Request& request, GlobalClaims::Plan& plan);
  Footprint run_blocks_apart(const Request& request, GlobalClaims& claims);
  Footprint run_interleaved(const Request& request, GlobalClaims& claims);

  Machine& machine_;
  SpareWarps& spare_warps_;
  std::vector<SpareWarps> other_threads_warps_;
  std::set<KernelId> unsuited_;  // to interleaved attempts, which give what no filter gives
  bool is_attempting_ = false;
  std::atomic<bool> is_given_up_ = false;
};

}  // namespace assay::emulator
