// A Grid in an attempt holds one block at a time, whose course owes nothing to those before it.
#include <utility>

#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

// A block that runs for longer than this without touching new memory may be waiting for another.
constexpr u64 kMostInstructionsAlone = 1 << 28;
// Its other warps may be waiting for one that has paused.
constexpr u64 kMostInstructionsWhilePaused = 1 << 20;
// A warp goes on in order while it keeps signalling. If it left a look-back half done, blocks would
// come to their long work at different turns, and so one at a time.
constexpr u64 kLongestTurnInOrder = 128, kMostRoundsInOrder = 16;

}  // namespace

void Grid::begin_alone(u64 index, u32 slot) {
  random_ = Random(derive_seed(seed_, index));
  clock = machine.clock;
  next_block_ = index;
  since_exit_ = lines_touched_ = 0;
  last_new_memory_ = instructions();
  start_block(slot);
}

// Gives each warp a turn, in a random order.
template <class Turn>
u64 Grid::run_round(Turn turn) {
  u64 ran = 0;
  for (std::size_t left = warps_.size(); left != 0; --left) {
    const u64 random = random_.next();
    std::swap(warps_[left - 1], warps_[(random >> 32) * left >> 32]);
    ran += turn(*warps_[left - 1], u64{16} << ((random & 0xffff) * 12 >> 16));
  }
  clock += ran;
  const u64 budget = machine.settings.hang_budget;
  if ((since_exit_ += ran) > budget && budget != 0) throw Rerun::another_way;
  if ((untold_ += ran) >= kInstructionsBetweenNews) {
    tell_progress();
    const std::size_t lines = blocks_.front()->filter->lines_touched();
    if (std::exchange(lines_touched_, lines) != lines) last_new_memory_ = told_;
    if (attempt->is_given_up || told_ - last_new_memory_ > kMostInstructionsAlone)
      throw Rerun::another_way;
    if (attempt->note_long_run) attempt->note_long_run();
  }
  return ran;
}

bool Grid::advance_alone() {
  Block& block = *blocks_.front();
  const u64 before = instructions();
  while (block.live_warps != 0) {
    const u64 ran = run_round(
        [&](RunningWarp& warp, u64 quantum) { return block.abandoned ? 0 : warp.run(quantum); });
    if (block.abandoned) break;
    if (!release_parked_warps(block, ran == 0) && ran == 0) return instructions() != before;
    if (paused_warps != 0 && instructions() - before > kMostInstructionsWhilePaused) return true;
  }
  if (block.lost_a_store && !sampling) throw Rerun::another_way;
  time_taken += clock - machine.clock;
  end_block(block);
  return true;
}

void Grid::run_paused_warps() {
  if (std::exchange(paused_warps, 0) == 0) return;
  attempt->runs_in_order = true;
  const auto turn = [](RunningWarp& warp, u64 quantum) -> u64 {
    const bool was_paused = std::exchange(warp.is_paused, false);
    if (was_paused) warp.held = false;
    if (!std::exchange(warp.has_signalled, false) && !was_paused) return 0;
    const u64 ran =
        warp.run(was_paused ? std::min(quantum, kLongestTurnInOrder) : kLongestTurnInOrder);
    // It has polled in vain, or has other work to do.
    if (warp.has_ended_turn()) warp.has_signalled = false;
    return ran;
  };
  for (u64 round = 0; round < kMostRoundsInOrder && run_round(turn) != 0;) ++round;
  for (RunningWarp* warp : warps_) warp->has_signalled = false;
  attempt->runs_in_order = false;
}

}  // namespace assay::emulator
