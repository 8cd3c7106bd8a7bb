#pragma once

#include "harness/emulator/lanes.h"

namespace assay::emulator {

// Who in a block last read or wrote some bytes, and when. From the top: the time, whether several
// warps or several lanes did, the warp and the lane. Zero is before everything.
using Stamp = u32;

inline constexpr Stamp kSeveralLanes = 1 << 10, kSeveralWarps = 1 << 11, kTick = 1 << 12;

// A warp's view of its block's past.
struct Horizon {
  Stamp barrier;    // the last that every thread waited at
  Stamp synced;     // the warp's last __syncwarp() of all its lanes
  Stamp lane_zero;  // of an access made now

  // These avoid branches, so that a loop over lanes vectorises.
  [[gnu::always_inline]] u32 is_own_warp(Stamp stamp) const {
    return u32{((stamp ^ lane_zero) & (kTick - 1) & ~kSeveralLanes) < kLanes};
  }
  [[gnu::always_inline]] u32 follows(Stamp stamp, u32 lane) const {
    return u32{stamp < barrier} | u32{((stamp ^ (lane_zero + lane)) & (kTick - 1)) == 0} |
           (is_own_warp(stamp) & u32{stamp < synced});
  }
  // For reads and atomics, of which many may come in any order.
  [[gnu::always_inline]] Stamp joined(Stamp earlier, u32 lane) const {
    const Stamp several = is_own_warp(earlier) != 0 ? kSeveralLanes : kSeveralWarps;
    return lane_zero + lane + (follows(earlier, lane) != 0 ? 0 : several);
  }
};

// The time of a block. It runs on from one block to the next, so that no stamp need be cleared.
class BlockTime {
 public:
  Horizon horizon(u32 warp) const { return {barrier_, synced_[warp], now_ + warp * kLanes}; }

  // False if time had to start again, and every stamp must be cleared.
  bool pass_barrier() {
    const bool goes_on = now_ < kLast / 2;
    if (!goes_on) *this = {};
    barrier_ = now_ += kTick;
    return goes_on;
  }

  // To leave out an order can only cause a rerun.
  void sync_warp(u32 warp) {
    if (now_ != kLast) synced_[warp] = now_ += kTick;
  }

 private:
  static constexpr Stamp kLast = 0 - kTick;
  Stamp now_ = 0, barrier_ = 0;
  PerLane<Stamp> synced_{};
};

}  // namespace assay::emulator
