#pragma once

#include <algorithm>
#include <vector>

#include "harness/emulator/lanes.h"

namespace assay::emulator {

inline constexpr unsigned kBarriers = 16;

// Who in a block last read or wrote some bytes, and when. From the top: the time, whether several
// warps or several lanes did, the warp and the lane. Zero is before everything.
using Stamp = u32;

inline constexpr Stamp kSeveralLanes = 1 << 10, kSeveralWarps = 1 << 11, kTick = 1 << 12;

// A warp's view of its block's past.
struct Horizon {
  Stamp barrier;    // the last that every thread waited at
  Stamp synced;     // the warp's last __syncwarp() of all its lanes
  Stamp lane_zero;  // of an access made now
  // By warp: how far barriers of some warps have put it before this one. Null if there were none.
  const Stamp* met;

  bool follows_by_any_order(Stamp stamp, u32 lane) const {
    return follows(stamp, lane) != 0 ||
           (met != nullptr && (stamp & kSeveralWarps) == 0 && stamp < met[stamp / kLanes % kLanes]);
  }
  Stamp joined_by_any_order(Stamp earlier, u32 lane) const {
    return follows_by_any_order(earlier, lane) ? lane_zero + lane : joined(earlier, lane);
  }

  // These leave out `met` and avoid branches, so that a loop over lanes vectorises.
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
  Horizon horizon(u32 warp) const {
    return {barrier_, synced_[warp], now_ + warp * kLanes,
            met_.empty() ? nullptr : met_[warp].data()};
  }

  // False if time had to start again, and every stamp must be cleared.
  bool pass_barrier() {
    const bool goes_on = now_ < kLast / 2;
    if (!goes_on) *this = {};
    barrier_ = now_ += kTick;
    met_.clear();
    return goes_on;
  }

  // To leave out an order can only cause a rerun.
  void sync_warp(u32 warp) {
    if (now_ != kLast) synced_[warp] = now_ += kTick;
  }

  // For a whole warp at a barrier that not every thread waits at. Those that wait there learn what
  // all brought, and then it is left empty.
  void bring_to_barrier(u32 warp, u32 barrier) {
    if (met_.empty()) met_.resize(kLanes + kBarriers);
    if (now_ != kLast) now_ += kTick;
    PerLane<Stamp>& brought = met_[kLanes + barrier];
    join(brought, met_[warp]);
    brought[warp] = now_;
  }
  void learn_at_barrier(u32 warp, u32 barrier) { join(met_[warp], met_[kLanes + barrier]); }
  void empty_barrier(u32 barrier) {
    if (!met_.empty()) met_[kLanes + barrier] = {};
  }

 private:
  static void join(PerLane<Stamp>& times, const PerLane<Stamp>& other) {
    for (unsigned warp = 0; warp < kLanes; ++warp) times[warp] = std::max(times[warp], other[warp]);
  }

  static constexpr Stamp kLast = 0 - kTick;
  Stamp now_ = 0, barrier_ = 0;
  PerLane<Stamp> synced_{};
  std::vector<PerLane<Stamp>> met_;  // by warp, and then by barrier
};

}  // namespace assay::emulator
