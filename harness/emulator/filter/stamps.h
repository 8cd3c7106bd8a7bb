#pragma once

#include <algorithm>
#include <vector>

#include "harness/emulator/filter/warp_access.h"

namespace assay::emulator {

inline constexpr unsigned kBarriers = 16;

// Who in a block last read or wrote some bytes, and when. From the top: the time, whether several
// warps or several lanes did, the warp and the lane. Zero is before everything.
using Stamp = u32;

inline constexpr Stamp kSeveralLanes = 1 << 10, kSeveralWarps = 1 << 11, kTick = 1 << 12;

// A warp's view of its block's past.
struct Horizon {
  Stamp barrier;    // the last that every thread waited at
  Stamp synced;     // the warp's own accesses before this precede all its running lanes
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
  // `warps_in_lockstep` is zero from 7.0.
  explicit BlockTime(u32 warps_in_lockstep) : paths_(warps_in_lockstep) {}

  Horizon horizon(u32 warp) const {
    return {barrier_, synced_[warp], now_ + warp * kLanes,
            met_.empty() ? nullptr : met_[warp].data()};
  }
  // Not even lockstep orders the lanes of one store, so it gets a time of its own if they may meet.
  Horizon horizon_for(const WarpAccess& access, u32 warp) {
    if (paths_.empty() || access.kind != WarpAccess::Kind::write || access.contiguous)
      return horizon(warp);
    tick();
    Horizon of_store = horizon(warp);
    of_store.synced = std::min(of_store.synced, now_);
    return of_store;
  }

  // False if time had to start again, and every stamp must be cleared.
  bool pass_barrier() {
    const bool goes_on = now_ < kHalf;
    if (!goes_on) now_ = 0, synced_ = {};
    barrier_ = now_ += kTick;
    met_.clear();
    for (u32 warp = 0; warp < paths_.size(); ++warp) {
      paths_[warp].any = paths_[warp].each = paths_[warp].running;
      paths_[warp].since = barrier_;
      synced_[warp] = kAlways;
    }
    return goes_on;
  }

  void sync_warp(u32 warp) {
    tick();
    synced_[warp] = now_;
  }

  // In lockstep, lanes follow what was done on any path that one of them took. The lanes of a whole
  // warp are given as kAllLanes.
  void follow_path(u32 warp, LaneMask lanes) {
    Paths& paths = paths_[warp];
    if (paths.each == kAllLanes && lanes != kAllLanes) {
      tick();
      paths.since = now_;
      paths.any = 0;
    }
    paths.each = (paths.any & ~lanes) == 0 ? lanes : paths.each & lanes;
    paths.any |= paths.running = lanes;
    synced_[warp] = paths.each != 0 ? kAlways : paths.since;
  }

  // For a whole warp at a barrier that not every thread waits at. Those that wait there learn what
  // all brought, and then it is left empty.
  void bring_to_barrier(u32 warp, u32 barrier) {
    if (met_.empty()) met_.resize(kLanes + kBarriers);
    tick();
    PerLane<Stamp>& brought = met_[kLanes + barrier];
    join(brought, met_[warp]);
    brought[warp] = now_;
  }
  void learn_at_barrier(u32 warp, u32 barrier) { join(met_[warp], met_[kLanes + barrier]); }
  void empty_barrier(u32 barrier) {
    if (!met_.empty()) met_[kLanes + barrier] = {};
  }

 private:
  // Those that a warp has taken since it was whole.
  struct Paths {
    LaneMask running = kAllLanes;
    LaneMask any = kAllLanes, each = kAllLanes;  // the lanes that took them
    Stamp since = 0;
  };

  // To leave out an order can only cause a rerun. Whether that happens must not depend on the
  // blocks that this host thread ran before.
  void tick() {
    if (now_ - barrier_ < kHalf - 2 * kTick) now_ += kTick;
  }

  static void join(PerLane<Stamp>& times, const PerLane<Stamp>& other) {
    for (unsigned warp = 0; warp < kLanes; ++warp) times[warp] = std::max(times[warp], other[warp]);
  }

  static constexpr Stamp kHalf = Stamp{1} << 31, kAlways = ~Stamp{0};
  Stamp now_ = 0, barrier_ = 0;
  PerLane<Stamp> synced_{};
  std::vector<PerLane<Stamp>> met_;  // by warp, and then by barrier
  std::vector<Paths> paths_;         // by warp
};

}  // namespace assay::emulator
