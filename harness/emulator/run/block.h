#pragma once

#include <array>
#include <memory>
#include <vector>

#include "harness/emulator/filter/block_filter.h"
#include "harness/emulator/run/running_warp.h"

namespace assay::emulator {

// How a barrier instruction behaves; its Op::mode.
struct BarrierForm {
  enum class Action : u8 { sync, arrive, count, all, any };
  Action action = Action::sync;
  bool aligned = true;  // every thread must reach this very instruction
  u16 unused = 0;
};

struct Barrier {
  struct Arrival {
    RunningWarp* warp = nullptr;
    LaneMask lanes = 0;
    Position at;
    BarrierForm form;
  };
  std::vector<Arrival> arrivals;
  std::array<LaneMask, 32> arrived{};  // by warp
  u32 threads = 0;                     // 0: the whole block
};

struct Block {
  BlockId id;
  std::vector<std::unique_ptr<RunningWarp>> warps;
  std::vector<std::unique_ptr<Region>> shared;  // as Program::shared_arrays
  std::array<Barrier, kBarriers> barriers;
  u32 barriers_in_use = 0;                // a bit for each that has arrivals
  std::vector<Barrier::Arrival> leaving;  // kept for its storage
  std::unique_ptr<BlockFilter> filter;    // in an attempt
  std::vector<LaneMask> exited;           // by warp
  std::list<std::any> states;             // of instruction families
  u32 live_warps = 0, parked_warps = 0;
  bool abandoned = false;
  bool lost_a_store = false;  // to an undefined address
};

// The handler of bar and barrier. Its inputs are the barrier, the thread count and the predicate.
void arrive_at_barrier(Warp& warp, const Op& op);
// Returns whether there were any, and they have passed their barrier or, if the block
// `is_at_standstill`, arrived at it.
bool release_parked_warps(Block& block, bool is_at_standstill);
// Threads have ended, so a barrier may have all that it can wait for.
void release_barriers(Block& block);

}  // namespace assay::emulator
