#include "harness/observers/races/block_order.h"

#include <algorithm>
#include <utility>

namespace assay::observers {

void BlockOrder::Knowledge::join(const Knowledge& other) {
  seen.join(other.seen);
  acquired.join(other.acquired);
  fenced.join(other.fenced);
}

void BlockOrder::begin(std::uint32_t block, std::uint32_t threads, bool lockstep) {
  block_ = block;
  lockstep_ = lockstep;
  has_fenced_ = is_fine_ = false;
  ticks_ = barrier_ = 0;
  common_ = {};
  refreshed_ = {};
  signalled_ = {};
  warps_.clear();
  for (std::uint32_t first = 0; first < threads; first += kLanes) {
    const std::uint32_t rest = threads - first;
    const LaneMask lanes = rest >= kLanes ? kAllLanes : lane_bit(rest) - 1;
    paths_[warps_.size()] = {};
    warps_.push_back({.all = lanes, .live = lanes});
  }
}

bool BlockOrder::precedes(const LaneAccess& access, unsigned warp, unsigned lane,
                          Proof proof) const {
  if (plainly_precedes(access, access.lane == lane, warp)) return true;
  const Warp& state = warps_[warp];
  if (access.block == block_ && access.warp == warp &&
      (lockstep_ ? paths_[warp].precedes(access.time)
                 : state.met && access.time < (*state.met)[lane][access.lane])) {
    return true;
  }
  if (proof == Proof::acquired && access.block != block_ &&
      !refreshed_.covers(access.block, access.warp, access.lane, access.time)) {
    return false;
  }
  const auto covers = [&](const Knowledge& knowledge) {
    const Clock& clock = proof == Proof::seen ? knowledge.seen : knowledge.acquired;
    return !clock.empty() && clock.covers(access.block, access.warp, access.lane, access.time);
  };
  return covers(common_) || (state.lanes && covers(state.lanes->of[actor(lane)]));
}

Time BlockOrder::tick(unsigned warp) {
  warps_[warp].now = ++ticks_;
  if (lockstep_) warps_[warp].synced = ticks_;
  return ticks_;
}

BlockOrder::LaneKnowledge& BlockOrder::lane_knowledge(unsigned warp) {
  is_fine_ = true;
  auto& lanes = warps_[warp].lanes;
  if (!lanes) lanes = std::make_unique<LaneKnowledge>();
  return *lanes;
}

BlockOrder::Knowledge BlockOrder::pooled(unsigned warp, LaneMask lanes) const {
  const LaneKnowledge* known = warps_[warp].lanes.get();
  if (known == nullptr) return {};
  Knowledge all;
  LaneTimes to_block{}, to_device{};
  for (const unsigned lane : EachLane(actors(lanes))) {
    all.join(known->of[lane]);
    to_block[lane] = known->fenced_to_block[lane];
    to_device[lane] = known->fenced_to_device[lane];
  }
  all.fenced.to_block.advance_lanes(block_, warp, to_block);
  all.fenced.to_device.advance_lanes(block_, warp, to_device);
  return all;
}

void BlockOrder::teach(unsigned warp, LaneMask lanes, const Knowledge& knowledge) {
  LaneKnowledge& known = lane_knowledge(warp);
  // Lanes mostly know the same, and then one join serves them all.
  Knowledge before, after = knowledge;
  for (const unsigned lane : EachLane(actors(lanes))) {
    Knowledge& own = known.of[lane];
    if (!own.seen.is_copy_of(before.seen) || !own.acquired.is_copy_of(before.acquired) ||
        !own.fenced.to_block.is_copy_of(before.fenced.to_block) ||
        !own.fenced.to_device.is_copy_of(before.fenced.to_device)) {
      after = before = own;
      after.join(knowledge);
    }
    own = after;
  }
}

// What these lanes tell those whom they synchronise with.
BlockOrder::Knowledge BlockOrder::contribution(unsigned warp, LaneMask lanes) {
  LaneTimes times = times_for(lanes, tick(warp));
  const Warp& state = warps_[warp];
  raise(times, times_for(kAllLanes, state.synced));
  if (state.met) {
    for (const unsigned lane : EachLane(lanes)) raise(times, (*state.met)[lane]);
  }
  Knowledge knowledge = pooled(warp, lanes);
  knowledge.seen.advance_lanes(block_, warp, times);
  knowledge.acquired.advance_lanes(block_, warp, times);
  return knowledge;
}

Clock BlockOrder::snapshot(unsigned warp, LaneMask lanes) {
  Clock clock = contribution(warp, lanes).seen;
  clock.join(common_.seen);
  clock.advance_block(block_, barrier_);
  return clock;
}

bool BlockOrder::everyone_waits(const emulator::BarrierEvent& barrier) const {
  std::array<LaneMask, kLanes> waiting{};
  for (const auto& arrival : barrier.arrivals) {
    if (arrival.waits) waiting[arrival.warp] |= lockstep_ ? kAllLanes : arrival.lanes;
  }
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    // A barrier for the whole block also waits for threads to exit, which counts as arriving.
    const LaneMask expected = barrier.whole_block ? warps_[warp].live : warps_[warp].all;
    if ((expected & ~waiting[warp]) != 0) return false;
  }
  return true;
}

bool BlockOrder::complete_barrier(const emulator::BarrierEvent& barrier) {
  Knowledge all = std::exchange(signalled_[barrier.barrier], {});
  if (everyone_waits(barrier)) {
    barrier_ = ++ticks_;
    for (unsigned warp = 0; warp < warps_.size(); ++warp) {
      Warp& state = warps_[warp];
      if (state.lanes) all.join(pooled(warp, kAllLanes));
      state = {.now = barrier_, .synced = barrier_, .all = state.all, .live = state.live};
      paths_[warp].synchronise();
    }
    common_.join(all);
    return true;
  }
  for (const auto& arrival : barrier.arrivals) {
    if (arrival.waits) all.join(contribution(arrival.warp, arrival.lanes));
  }
  for (const auto& arrival : barrier.arrivals) {
    if (arrival.waits) teach(arrival.warp, arrival.lanes, all);
  }
  return false;
}

void BlockOrder::signal_barrier(unsigned warp, LaneMask lanes, std::uint32_t barrier) {
  signalled_[barrier].join(contribution(warp, lanes));
}

void BlockOrder::sync_warp(unsigned warp, LaneMask lanes) {
  if (lockstep_) return;
  Warp& state = warps_[warp];
  const Time time = tick(warp);
  const bool whole_warp = (state.live & ~lanes) == 0;
  if (state.lanes) teach(warp, lanes, pooled(warp, whole_warp ? kAllLanes : lanes));
  if (whole_warp) {
    state.synced = time;
    return;
  }
  is_fine_ = true;
  if (!state.met) state.met = std::make_unique<std::array<LaneTimes, kLanes>>();
  LaneTimes times = times_for(lanes, time);
  for (const unsigned lane : EachLane(lanes)) raise(times, (*state.met)[lane]);
  for (const unsigned lane : EachLane(lanes)) (*state.met)[lane] = times;
}

void BlockOrder::follow_path(unsigned warp, LaneMask lanes) {
  paths_[warp].follow(lanes, [&] { return tick(warp); });
  if (paths_[warp].in_step_until() != Paths::kAlways) is_fine_ = true;
}

void BlockOrder::fence(const emulator::FenceEvent& fence) {
  const bool to_device = fence.scope != emulator::Scope::block;
  if (fence.order != emulator::Order::release) {
    if (!common_.seen.is_copy_of(common_.acquired)) {
      teach(fence.warp, fence.lanes, {.seen = common_.seen, .acquired = common_.seen});
    }
    Clock last;
    for (const unsigned lane : EachLane(actors(fence.lanes))) {
      Knowledge& own = lane_knowledge(fence.warp).of[lane];
      own.acquired = own.seen;
      if (to_device && !own.seen.is_copy_of(last)) refreshed_.join(last = own.seen);
    }
    if (to_device) refreshed_.join(common_.seen);
  }
  if (fence.order != emulator::Order::acquire) release_at_fence(fence.warp, fence.lanes, to_device);
}

void BlockOrder::release_at_fence(unsigned warp, LaneMask lanes, bool to_device) {
  has_fenced_ = true;
  const Time time = tick(warp);
  const Warp& state = warps_[warp];
  Clock shared = common_.seen;
  shared.advance_block(block_, barrier_);
  if (state.synced > barrier_) {
    shared.advance_lanes(block_, warp, times_for(kAllLanes, state.synced));
  }
  LaneKnowledge& known = lane_knowledge(warp);
  Clock last_seen, last_joined = shared;
  for (const unsigned lane : EachLane(actors(lanes))) {
    Knowledge& own = known.of[lane];
    if (!own.seen.is_copy_of(last_seen)) {
      last_joined = last_seen = own.seen;
      last_joined.join(shared);
    }
    own.fenced.to_block = last_joined;
    if (state.met) own.fenced.to_block.advance_lanes(block_, warp, (*state.met)[lane]);
    known.fenced_to_block[lane] = time;
    if (to_device) {
      own.fenced.to_device = own.fenced.to_block;
      known.fenced_to_device[lane] = time;
    }
  }
}

Released BlockOrder::fenced_for(unsigned warp, unsigned lane) const {
  Released released = common_.fenced;
  const LaneKnowledge* known = warps_[warp].lanes.get();
  if (known == nullptr) return released;
  lane = actor(lane);
  released.join(known->of[lane].fenced);
  released.to_block.advance_lane(block_, warp, lane, known->fenced_to_block[lane]);
  released.to_device.advance_lane(block_, warp, lane, known->fenced_to_device[lane]);
  return released;
}

void BlockOrder::learn(unsigned warp, unsigned lane, const Clock& clock, Acquire acquire) {
  if (clock.empty()) return;
  if (acquire == Acquire::device) refreshed_.join(clock);
  Knowledge& own = lane_knowledge(warp).of[actor(lane)];
  const bool in_step = own.acquired.is_copy_of(own.seen);
  own.seen.join(clock);
  if (acquire == Acquire::none) return;
  if (in_step) {
    own.acquired = own.seen;
  } else {
    own.acquired.join(clock);
  }
}

}  // namespace assay::observers
