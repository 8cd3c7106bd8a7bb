#include <fmt/format.h>

#include "harness/emulator/checkers/barriers.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

using BarrierAction = BarrierForm::Action;

// The result of bar.red, for the threads that arrived.
void reduce_predicates(std::span<const Barrier::Arrival> arrivals) {
  u32 trues = 0, falses = 0, unknowns = 0;
  Origin origin = 0;
  for (const auto& [warp, lanes, at, form] : arrivals) {
    for (const unsigned lane : EachLane(form.action >= BarrierAction::count ? lanes : 0)) {
      const Value vote = warp->get(warp->program().ops[at.pc].in[2], lane);
      ++(vote.undefined != 0 ? unknowns : vote.bits != 0 ? trues : falses);
      if (vote.undefined != 0) origin = vote.origin;
    }
  }
  for (const auto& [warp, lanes, at, form] : arrivals) {
    if (form.action < BarrierAction::count) continue;
    const Value result = form.action == BarrierAction::count
                             ? Value{trues, unknowns != 0 ? low_bits(11) : 0, origin}
                         : form.action == BarrierAction::all
                             ? Value{falses == 0, falses == 0 && unknowns != 0, origin}
                             : Value{trues != 0, trues == 0 && unknowns != 0, origin};
    const Op& op = warp->program().ops[at.pc];
    for (const unsigned lane : EachLane(lanes)) warp->set(op.out[0], lane, result);
    if (warp->grid().wants.registers) warp->announce_registers(op, lanes);
  }
}

void announce_barrier(const Block& block, u32 number, std::span<const Barrier::Arrival> arrivals,
                      bool whole_block) {
  const Grid& grid = block.warps.front()->grid();
  std::vector<BarrierEvent::Arrival> announced;
  announced.reserve(arrivals.size());
  for (const auto& [warp, lanes, at, form] : arrivals) {
    const bool waits = form.action != BarrierAction::arrive;
    announced.push_back({warp->index(), grid.lockstep && waits ? warp->live : lanes,
                         warp->instruction_at(at), waits});
  }
  grid.announce(&Observer::barrier_completed,
                BarrierEvent{block.id, number, whole_block, announced, block.exited});
}

// To end counts as arriving at a barrier of the whole block.
bool do_all_wait(const Block& block, std::span<const Barrier::Arrival> arrivals, bool whole_block) {
  u64 threads = 0;
  for (const Barrier::Arrival& arrival : arrivals) {
    if (arrival.form.action == BarrierAction::arrive) return false;
    if (!whole_block) threads += std::popcount(arrival.lanes);
  }
  return whole_block || threads == block.warps.front()->grid().launch.block.volume();
}

bool is_whole_warp(const RunningWarp& warp, LaneMask lanes) {
  return lanes == warp.live && warp.block().exited[warp.index()] == 0;
}

void order_whole_warps(BlockTime& time, u32 number, std::span<const Barrier::Arrival> arrivals) {
  for (const auto step : {&BlockTime::bring_to_barrier, &BlockTime::learn_at_barrier}) {
    for (const auto& [warp, lanes, at, form] : arrivals) {
      if (form.action != BarrierAction::arrive && is_whole_warp(*warp, lanes))
        (time.*step)(warp->index(), number);
    }
  }
  time.empty_barrier(number);
}

void complete_barrier(Block& block, u32 number, std::span<const Barrier::Arrival> arrivals,
                      bool whole_block) {
  Grid& grid = block.warps.front()->grid();
  const bool is_usual =
      whole_block && std::ranges::all_of(arrivals, [&](const Barrier::Arrival& arrival) {
        return arrival.at == arrivals.front().at && arrival.form.action == BarrierAction::sync;
      });
  const auto has_departures = [](const auto& warp) { return !warp->departures.empty(); };
  const bool any_departed = std::ranges::any_of(block.warps, has_departures);
  if (!is_usual || any_departed) check_arrivals(block, arrivals, whole_block);
  if (!grid.observers.empty()) announce_barrier(block, number, arrivals, whole_block);
  if (block.filter && (is_usual || do_all_wait(block, arrivals, whole_block))) {
    block.filter->pass_barrier();
  } else if (block.filter) {
    order_whole_warps(block.filter->time(), number, arrivals);
  }
  if (!is_usual) reduce_predicates(arrivals);
  for (const auto& [warp, lanes, at, form] : arrivals) {
    if (form.action == BarrierAction::arrive) continue;
    warp->held = false;
    warp->resume(lanes);
  }
  if (whole_block && any_departed) {
    for (const auto& warp : block.warps) warp->departures.clear();
  }
  ++grid.epoch;
}

void release_barrier(Block& block, u32 number) {
  Barrier& barrier = block.barriers[number];
  if (barrier.threads == 0 && barrier.arrivals.size() < block.live_warps) return;
  const auto has_arrived = [&](const RunningWarp& warp) {
    const LaneMask arrived = barrier.arrived[warp.index()];
    return arrived != 0 && (warp.grid().lockstep || (warp.live & ~arrived) == 0);
  };
  u32 warps = 0;
  for (const auto& warp : block.warps) {
    if (has_arrived(*warp)) {
      ++warps;
    } else if (barrier.threads == 0 && warp->live != 0) {
      return;
    }
  }
  if (kLanes * warps < barrier.threads) return;
  // Warps of which some lanes are still on their way belong to the barrier's next use.
  std::vector<Barrier::Arrival>& leaving = block.leaving;
  leaving.clear();
  leaving.swap(barrier.arrivals);
  std::erase_if(leaving, [&](const Barrier::Arrival& arrival) {
    const bool stays = !has_arrived(*arrival.warp);
    if (stays) barrier.arrivals.push_back(arrival);
    return stays;
  });
  for (const Barrier::Arrival& arrival : leaving) barrier.arrived[arrival.warp->index()] = 0;
  if (barrier.arrivals.empty()) block.barriers_in_use &= ~(1U << number);
  if (!leaving.empty()) complete_barrier(block, number, leaving, barrier.threads == 0);
}

[[gnu::noinline]] void arrive(RunningWarp& warp, const Op& op) {
  warp.require_defined(op.in[0], Use::barrier);
  warp.require_defined(op.in[1], Use::barrier);
  if (warp.block().abandoned) return;
  const unsigned lane = first_lane(warp.lanes);
  const auto number = static_cast<u32>(warp.bits(op.in[0], lane));
  const auto threads = static_cast<u32>(warp.bits(op.in[1], lane));
  if (number >= kBarriers || threads % kLanes != 0) {
    warp.fail(warp.finding(
        Kind::barrier,
        fmt::format("{} asks for barrier {} with {} threads", warp.describe(lane), number, threads),
        "Barriers are numbered 0 to 15, and their thread counts are multiples of 32."));
  }
  auto form = std::bit_cast<BarrierForm>(op.mode);
  form.aligned |= warp.grid().lockstep;
  Barrier& barrier = warp.block().barriers[number];
  barrier.threads = threads;
  warp.block().barriers_in_use |= 1U << number;
  barrier.arrivals.push_back({&warp, warp.lanes, warp.at, form});
  barrier.arrived[warp.index()] |= warp.lanes;
  if (form.action == BarrierAction::arrive) {
    warp.grid().announce(&Observer::barrier_signalled, warp.event(warp.lanes), number);
    if (warp.block().filter && is_whole_warp(warp, warp.lanes))
      warp.block().filter->time().bring_to_barrier(warp.index(), number);
    warp.changed_state();
  } else {
    warp.suspend(WarpSplit::State::at_barrier);
    warp.held = warp.grid().lockstep;
  }
  release_barrier(warp.block(), number);
}

}  // namespace

void arrive_at_barrier(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  const bool is_syncthreads = op.in[0].row == 0 && op.in[1].row == 0 &&
                              std::bit_cast<BarrierForm>(op.mode).action == BarrierAction::sync;
  if (!is_syncthreads || !warp.park()) return arrive(warp, op);
  ++warp.block().parked_warps;
}

bool release_parked_warps(Block& block, bool is_at_standstill) {
  const Position first = block.warps.front()->at;
  if (block.parked_warps == block.warps.size() && block.barriers_in_use == 0 &&
      std::ranges::all_of(block.warps, [&](const auto& warp) { return warp->at == first; })) {
    for (const auto& warp : block.warps) warp->pass_barrier();
    block.filter->pass_barrier();
    ++block.warps.front()->grid().epoch;
  } else if (is_at_standstill && block.parked_warps != 0) {
    for (const auto& warp : block.warps) {
      if (!warp->is_parked) continue;
      warp->held = warp->is_parked = false;
      arrive(*warp, warp->op());
    }
  } else {
    return false;
  }
  block.parked_warps = 0;
  return true;
}

void release_barriers(Block& block) {
  for (const unsigned number : EachLane(block.barriers_in_use)) release_barrier(block, number);
}

}  // namespace assay::emulator
