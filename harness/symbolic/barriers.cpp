// Where threads wait for each other. A thread counts only once its paths have joined, so that what
// the others see never depends on the data.
#include <algorithm>
#include <bit>

#include "harness/symbolic/block.h"

namespace assay::symbolic {
namespace {

void go_on(Path& path) {
  path.waits = false;
  path.frame().next = path.op().targets[0];
}

}  // namespace

std::uint32_t Block::live_lanes(unsigned warp) const {
  std::uint32_t lanes = 0;
  for (unsigned thread = warp * kLanes; thread < end_of(warp); ++thread)
    lanes |= threads_[thread].has_ended() ? 0 : 1U << thread % kLanes;
  return lanes;
}

Path* Block::waiting_path(unsigned thread, Op::Kind kind) {
  if (!threads_[thread].is_whole()) return nullptr;
  Path& path = threads_[thread].paths.front();
  return path.waits && path.op().kind == kind ? &path : nullptr;
}

void Block::run_collective(const Group& group) {
  const Op& op = group.front()->op();
  Collective all{&machine_.graph};
  for (Path* path : group) {
    const unsigned lane = path->thread->index() % kLanes;
    all.lanes |= 1U << lane;
    for (std::size_t i = 1; i < op.in.size(); ++i) all.in[lane][i - 1] = read(*path, op.in[i]);
  }
  if (!op.collective_meaning)
    machine_.ordering.synchronize_lanes(group.front()->thread->index() / kLanes, all.lanes);
  for (Path* path : group) {
    if (op.collective_meaning)
      write_all(*path, op, op.collective_meaning(all, path->thread->index() % kLanes));
    go_on(*path);
  }
}

// With no mask, an instruction is for the lanes that happen to be there.
void Block::run_in_lockstep(unsigned warp, const Group& group) {
  if (!machine_.lockstep && !machine_.follows_sample)
    throw Refusal("from 7.0, which lanes are active depends on the schedule");
  for (unsigned thread = warp * kLanes; thread < end_of(warp); ++thread) {
    if (threads_[thread].paths.size() > 1)
      throw Refusal("which lanes are active depends on the data");
  }
  run_collective(group);
}

bool Block::release_collectives(unsigned warp) {
  const std::uint32_t live = live_lanes(warp);
  const auto mask_of = [&](Path& path) { return known(path, path.op().in[0], "a mask") & live; };
  bool has_released = false;
  for (std::uint32_t left = live; left != 0; left &= left - 1) {
    Path* first = waiting_path(warp * kLanes + std::countr_zero(left), Op::Kind::collective);
    if (first == nullptr) continue;
    const Op& op = first->op();
    machine_.graph.set_line(machine_.line = op.line);
    const std::uint32_t mask = mask_of(*first);
    if ((mask & left & -left) == 0) throw Refusal("a lane is not in its own mask");
    Group group;
    for (std::uint32_t lanes = mask; lanes != 0; lanes &= lanes - 1) {
      Path* path = waiting_path(warp * kLanes + std::countr_zero(lanes), Op::Kind::collective);
      if (path == nullptr || mask_of(*path) != mask) break;
      // Any __syncwarp meets any other.
      if (&path->op() != &op && (op.collective_meaning || path->op().collective_meaning)) break;
      group.push_back(path);
    }
    if (static_cast<int>(group.size()) != std::popcount(mask)) continue;
    run_collective(group);
    has_released = true;
  }
  return has_released;
}

void Block::arrive_at_barrier(unsigned warp) {
  if ((warps_at_barriers_ >> warp & 1) != 0) return;
  Group group;
  for (unsigned thread = warp * kLanes; thread < end_of(warp); ++thread) {
    if (threads_[thread].has_ended()) continue;
    if (group.emplace_back(waiting_path(thread, Op::Kind::barrier)) == nullptr) return;
  }
  if (group.empty()) return;
  const Op& op = group.front()->op();
  machine_.line = op.line;
  const std::uint64_t number = known(*group.front(), op.in[0], "a barrier's number");
  for (Path* path : group) {
    if (&path->op() != &op || known(*path, op.in[0], "a barrier's number") != number) return;
  }
  Barrier& barrier = barriers_[number];
  if ((barrier.arrived >> warp & 1) != 0) throw Refusal("a warp arrives twice at one barrier");
  barrier.threads = known(*group.front(), op.in[1], "a barrier's count");
  barrier.arrived |= 1U << warp;
  machine_.ordering.arrive(warp, barrier.clock);
  if (op.barrier == Op::Barrier::arrive) {
    for (Path* path : group) go_on(*path);
  } else {
    barrier.waiting |= 1U << warp;
    warps_at_barriers_ |= 1U << warp;
  }
}

bool Block::release_barriers() {
  for (auto& [number, barrier] : barriers_) {
    std::uint32_t ended = 0;
    for (unsigned warp = 0; warp < warps(); ++warp) ended |= live_lanes(warp) == 0 ? 1U << warp : 0;
    const std::uint32_t counted = barrier.arrived | (barrier.threads == 0 ? ended : 0);
    const unsigned present = std::popcount(counted);
    if (barrier.threads == 0 ? present < warps() : present * kLanes < barrier.threads) continue;
    // Those that wait or have ended have made no access since.
    const std::uint32_t still = barrier.waiting | (counted & ~barrier.arrived);
    for (unsigned warp = 0; warp < warps(); ++warp) {
      if ((still >> warp & 1) != 0) machine_.ordering.arrive(warp, barrier.clock);
    }
    release_barrier(barrier);
    barriers_.erase(std::uint64_t{number});
    return true;
  }
  return false;
}

void Block::release_barrier(const Barrier& barrier) {
  Group group;
  for (Thread& thread : threads_) {
    if ((barrier.waiting >> thread.index() / kLanes & 1) != 0 && !thread.has_ended())
      group.push_back(&thread.paths.front());
  }
  for (unsigned warp = 0; warp < warps(); ++warp) {
    if ((barrier.waiting >> warp & 1) != 0) machine_.ordering.pass(warp, barrier.clock);
  }
  warps_at_barriers_ &= ~barrier.waiting;
  Value count(32, 0), all(1, 1), any(1, 0);
  for (Path* path : group) {
    if (path->op().out.empty()) continue;
    const Value vote = read(*path, path->op().in[2]);
    count = count + resize(vote, 32);
    all = all & vote;
    any = any | vote;
  }
  for (Path* path : group) {
    const Op& op = path->op();
    write_all(*path, op,
              op.barrier == Op::Barrier::all   ? all
              : op.barrier == Op::Barrier::any ? any
                                               : count);
    go_on(*path);
  }
}

}  // namespace assay::symbolic
