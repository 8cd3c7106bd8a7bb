#include "harness/emulator/run/collectives.h"

#include <utility>

#include "harness/emulator/checkers/barriers.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

struct Participant {
  const Op* op;
  LaneMask lanes;
};

void execute_collective(RunningWarp& warp, std::span<const Participant> participants,
                        LaneMask lanes) {
  const Op& first = *participants.front().op;
  if (first.collective == nullptr) return;
  // Too large to clear for every instruction.
  static thread_local WarpCollective collective;
  collective.lanes = lanes;
  collective.mode = first.mode;
  collective.poison = warp.machine().settings.poison * 0x01010101U;
  collective.absent = lanes == kAllLanes
                          ? 0
                          : warp.new_origin("a lane that took no part in a shuffle",
                                            "Read only from lanes that are in the mask and run the "
                                            "shuffle too, or discard what the others give.");
  for (const auto& [op, members] : participants) {
    for (std::size_t i = 0; i + (has_member_mask(*op) ? 1 : 0) < op->in.size(); ++i) {
      for (const unsigned lane : EachLane(members))
        collective.in[i][lane] = warp.get(op->in[i], lane);
    }
  }
  first.collective(collective);
  for (const auto& [op, members] : participants) {
    for (std::size_t i = 0; i < op->out.size(); ++i) {
      for (const unsigned lane : EachLane(members))
        warp.set(op->out[i], lane, collective.out[i][lane]);
    }
  }
}

bool complete_collective_of(RunningWarp& warp, Position at, unsigned lane) {
  const Op& op = warp.program().ops[at.pc];
  const LaneMask named = member_mask(warp, op, lane);
  const LaneMask wanted = named & warp.live;
  std::vector<Participant> participants;
  LaneMask arrived = 0;
  for (const WarpSplit& split : warp.splits) {
    const Op& other = warp.program().ops[split.at.pc];
    if (split.state != WarpSplit::State::at_collective || other.collective != op.collective ||
        other.mode != op.mode) {
      continue;
    }
    LaneMask agreeing = 0;
    for (const unsigned member : EachLane(split.lanes & wanted)) {
      if ((member_mask(warp, other, member) & warp.live) == wanted) agreeing |= lane_bit(member);
    }
    if (agreeing != 0) participants.push_back({&other, agreeing});
    arrived |= agreeing;
  }
  if (arrived != wanted) return false;
  const Position running_at = std::exchange(warp.at, at);
  check_absent_lanes(warp, named, arrived);
  announce_collective(warp, op, arrived);
  execute_collective(warp, participants, arrived);
  for (const Participant& participant : participants) {
    if (warp.grid().wants.registers) warp.announce_registers(*participant.op, participant.lanes);
  }
  warp.at = running_at;
  warp.resume(arrived);
  warp.changed_state();
  return true;
}

bool complete_one_collective(RunningWarp& warp) {
  for (const WarpSplit& split : warp.splits) {
    if (split.state != WarpSplit::State::at_collective) continue;
    const Op& op = warp.program().ops[split.at.pc];
    for (LaneMask left = split.lanes; left != 0;) {
      const unsigned lane = first_lane(left);
      if (complete_collective_of(warp, split.at, lane)) return true;
      left &= ~member_mask(warp, op, lane);
    }
  }
  return false;
}

}  // namespace

Op collective_op(CollectiveFunction f, const Outputs& out, const Inputs& in, Reg member_mask,
                 u32 mode) {
  Op op{.run = meet, .out = out, .in = in, .mode = mode, .collective = f};
  if (member_mask) {
    op.in.push_back(member_mask);
    op.immediate = 1;
  }
  return op;
}

LaneMask member_mask(const RunningWarp& warp, const Op& op, unsigned lane) {
  return static_cast<LaneMask>(warp.bits(member_mask_of(op), lane)) | lane_bit(lane);
}

bool find_groups(RunningWarp& warp, const Op& op, Row& groups) {
  // Below 7.0 a shuffle ignores its mask, and a vote counts the named lanes that are present.
  if (!has_member_mask(op) || (warp.grid().lockstep && op.ignores_mask_in_lockstep)) {
    groups.fill(warp.lanes);
    return true;
  }
  if ((warp.registers.tainted(member_mask_of(op).row) & warp.lanes) != 0) return false;
  const Row& masks = warp.registers.rows()[member_mask_of(op).row];
  const LaneMask expected = warp.grid().lockstep ? warp.lanes : warp.live;
  for (unsigned lane = 0; lane < kLanes; ++lane) groups[lane] = masks[lane] & expected;
  for (LaneMask left = warp.lanes; left != 0;) {
    const LaneMask group = groups[first_lane(left)];
    if (group == 0 || (lanes_equal_to(groups, group) & left) != group) return false;
    left &= ~group;
  }
  return true;
}

void announce_collective(RunningWarp& warp, const Op& op, LaneMask lanes) {
  if (warp.block().filter && op.collective == nullptr && lanes == warp.live &&
      !warp.grid().lockstep)
    warp.block().filter->time().sync_warp(warp.index());
  // The rest matter only to accesses that the filter keeps to itself.
  if (warp.block().filter && op.collective != nullptr && !op.relays_acquire) return;
  warp.grid().announce(&Observer::warp_synced,
                       WarpSyncEvent{warp.event(lanes), op.collective == nullptr});
}

void announce_collectives(RunningWarp& warp, const Op& op, const Row& groups) {
  for (LaneMask left = warp.lanes; left != 0;) {
    const unsigned lane = first_lane(left);
    if (!warp.departures.empty() && has_member_mask(op)) {
      check_absent_lanes(warp, member_mask(warp, op, lane), groups[lane]);
    }
    announce_collective(warp, op, groups[lane]);
    left &= ~groups[lane];
  }
}

void meet(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  if (op.collective == nullptr && meets_whole_warp(warp, op))
    return announce_collective(warp, op, kAllLanes);
  Row groups;
  if (!find_groups(warp, op, groups)) {
    warp.require_defined(member_mask_of(op), Use::member_mask);
    if (!warp.grid().lockstep) {
      check_own_lanes_are_named(warp, member_mask_of(op));
      warp.suspend(WarpSplit::State::at_collective);
      return complete_collectives(warp);
    }
    groups.fill(warp.lanes);
  }
  announce_collectives(warp, op, groups);
  for (LaneMask left = warp.lanes; left != 0;) {
    const Participant participant{&op, groups[first_lane(left)]};
    execute_collective(warp, {&participant, 1}, participant.lanes);
    left &= ~participant.lanes;
  }
}

void complete_collectives(RunningWarp& warp) {
  while (complete_one_collective(warp)) {
  }
}

}  // namespace assay::emulator
