#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "harness/emulator/access.h"
#include "harness/emulator/checkers/footprint.h"
#include "harness/emulator/filter/deferred_atomics.h"
#include "harness/emulator/filter/global_filter.h"
#include "harness/emulator/filter/rerun.h"
#include "harness/emulator/filter/shared_filter.h"

namespace assay::emulator {

// One Grid's part in an attempt at a launch behind the conflict filter.
struct Attempt {
  GlobalClaims& claims;
  const std::atomic<bool>& is_given_up;
  // Set if blocks are taken never to signal each other. Otherwise each makes its atomic and
  // volatile accesses to global memory while it `runs_in_order`, and the observers hear those.
  DeferredAtomics* atomics = nullptr;
  DeferredAtomics::Batch batch = {};
  bool runs_in_order = false;
  FootprintRecorder* footprint = nullptr;
  std::function<void()> note_long_run = {};
};

// The conflict filter for one running block.
class BlockFilter {
 public:
  BlockFilter(Attempt& attempt, std::span<const Buffer> shared_arrays, u32 warps_in_lockstep);

  void begin_block();
  // One that every live thread has waited at.
  void pass_barrier();
  std::size_t lines_touched() const { return global_.lines_touched(); }
  SharedFilter& shared(u32 array) { return shared_[array]; }
  BlockTime& time() { return time_; }

  // Whether the observers must hear an access.
  bool lets_through(const Region& region, Access access) const {
    return access.order > Order::cached_globally && region.buffer.space == ptx::Space::global &&
           attempt_.atomics == nullptr;
  }

  // Comes before the access. Throws Rerun.
  void admit(WarpAccess& access, Access form, u32 warp) {
    if (access.region->buffer.space != ptx::Space::shared) return admit_global(access, form, warp);
    shared_[access.region->buffer.id].admit(access, time_.horizon_for(access, warp));
  }
  // For a global atomic that DeferredAtomics will make.
  void admit_deferred(const WarpAccess& access, Access form);

 private:
  void admit_global(WarpAccess& access, Access form, u32 warp);

  Attempt& attempt_;
  BlockTime time_;
  std::vector<SharedFilter> shared_;
  GlobalFilter global_;
};

}  // namespace assay::emulator
