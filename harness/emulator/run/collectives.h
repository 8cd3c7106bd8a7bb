#pragma once

#include "harness/emulator/run/grid.h"

// Warp-wide operations. From 7.0, lanes wait for those that their member mask names. Below, the
// lanes that are running together take part, and the mask only says which belong to a group.
namespace assay::emulator {

// The member mask, if there is one, is the op's last input. With no function it is bar.warp.sync.
Op collective_op(CollectiveFunction f, const Outputs& out, const Inputs& in, Reg member_mask,
                 u32 mode);

inline bool has_member_mask(const Op& op) { return op.immediate != 0; }
inline Reg member_mask_of(const Op& op) { return op.in[op.in.size() - 1]; }

// The handler of such an op.
void meet(Warp& warp, const Op& op);

// If the running lanes make up whole groups, sets the lanes that each one meets. A handler that
// then does the work itself calls announce_collectives().
bool find_groups(RunningWarp& warp, const Op& op, Row& groups);
void announce_collectives(RunningWarp& warp, const Op& op, const Row& groups);

// The same for one group of all 32 lanes.
[[gnu::always_inline]] inline bool meets_whole_warp(const RunningWarp& warp, const Op& op) {
  if (warp.lanes != kAllLanes) return false;
  if (!has_member_mask(op) || (warp.grid().lockstep && op.ignores_mask_in_lockstep)) return true;
  const u32 row = member_mask_of(op).row;
  return warp.registers.tainted(row) == 0 &&
         lanes_equal_to(warp.registers.rows()[row], kAllLanes) == kAllLanes;
}
void announce_collective(RunningWarp& warp, const Op& op, LaneMask lanes);

// Completes the collectives that lack no live lane.
void complete_collectives(RunningWarp& warp);

LaneMask member_mask(const RunningWarp& warp, const Op& op, unsigned lane);

}  // namespace assay::emulator
