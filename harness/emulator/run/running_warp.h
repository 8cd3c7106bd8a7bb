#pragma once

#include <vector>

#include "harness/emulator/filter/shared_words.h"
#include "harness/emulator/machine.h"
#include "harness/emulator/memory/local_memory.h"
#include "harness/emulator/run/call_tree.h"
#include "harness/emulator/warp.h"

namespace assay::emulator {

class Grid;
struct Block;

// What tells a loop that waits from one that works; see checkers/hangs.cpp.
struct LoopWatch {
  static constexpr u64 kNever = ~u64{0};
  // Hashing the state costs as much as many laps, so a loop is sampled at doubling intervals.
  static constexpr u64 kFirstSample = 4096;

  // Returns false, having counted nothing, if the state is due to be sampled or compared.
  bool count_quiet_lap(u64 now) {
    if (epoch != now) {
      epoch = now;
      laps = comparisons_left = 0;
      next_sample = kFirstSample;
    }
    if (laps >= next_sample || comparisons_left != 0) return false;
    ++laps;
    return true;
  }
  u64 epoch = kNever;  // Grid::epoch when the laps began
  u64 stuck_at = kNever;
  u64 laps = 0, next_sample = 0;
  u64 sample = 0;  // a hash of the lanes' state
  Position sample_at;
  u32 comparisons_left = 0;
  u64 last_poll = 0;
  u32 impatience = 0;
};

// Lanes of a warp that are at the same place.
struct WarpSplit {
  enum class State : u8 { ready, at_collective, at_barrier };
  LaneMask lanes = 0;
  Position at;
  State state = State::ready;
  bool gives_way = false;  // it has waited long, so other splits run first
  Position last_store;     // since it last met others; no context if there was none
  LoopWatch watch;

  // After the op at which it has waited.
  void go_on() {
    ++at.pc;
    state = State::ready;
    gives_way = false;
    last_store = {};
    watch.epoch = watch.stuck_at = LoopWatch::kNever;
    watch.last_poll = watch.impatience = 0;
  }
};

// Lanes that ended, having stored something since they last met others.
struct Departure {
  LaneMask lanes = 0;
  Position last_store;
};

// A warp, as the scheduler sees it. Its storage serves one warp after another.
class RunningWarp : public Warp {
 public:
  void start(Grid& grid, Block& block, u32 index, LaneMask threads);
  bool can_run();
  // Runs about so many ops, or until it must wait. Returns how many it ran.
  u64 run(u64 quantum);
  void end_turn() { turn_over_ = true; }
  bool has_ended_turn() const { return turn_over_; }
  // A sampled block has come to depend on one that never ran.
  void abandon_block();

  Grid& grid() const { return *grid_; }
  Block& block() const { return *block_; }
  Machine& machine() const { return *machine_; }
  const Program& program() const { return *program_; }
  u32 index() const { return index_; }
  WarpSplit& split() { return splits[current_]; }

  // Inside a toolkit function that was not inlined, this is the user's call of it.
  InstructionId instruction_at(Position position) const;
  WarpEvent event(LaneMask of) const {
    return {block_id_, index_, of, at.context->user_call ? instruction_at(at) : op().instruction};
  }
  const Op& op() const { return program_->ops[at.pc]; }

  // The running lanes stop at the present op until resume().
  void suspend(WarpSplit::State state);
  // Lanes that wait go on after their op. This may add splits.
  void resume(LaneMask waiting);
  // In a block that runs by itself, a whole warp may stop at __syncthreads() without arriving, if
  // this gives true. When all have stopped at the same one, they just pass it.
  bool park();
  void pass_barrier();
  // Whether the warp stops before the present op, which observers may hear, until no other block
  // runs.
  bool pause();
  void announce_registers(const Op& op, LaneMask written);
  // The running lanes, or all if that only adds those that have ended and so do not mind.
  LaneMask lanes_to_write() const { return lanes == live ? kAllLanes : lanes; }
  template <VectorUnit Unit = VectorUnit::avx2>
  [[gnu::always_inline]] void write_row(u32 row, const Row& values) {
    copy_lanes<Unit>(registers.rows()[row], values, lanes_to_write());
  }

  Position at;        // the present op
  LaneMask live = 0;  // threads that exist and have not ended
  std::vector<WarpSplit> splits;
  std::vector<Departure> departures;  // since the last barrier of the whole block
  bool held = false;                  // in lockstep, a barrier stops the whole warp
  bool is_parked = false, is_paused = false, has_signalled = false;
  u64 poll_signature = 0;  // of the addresses polled in this lap; 0 if there were none
  LocalMemory local;
  std::array<SharedBase, SharedBase::kCount> shared_bases;

 private:
  friend class Warp;

  // start.cpp
  void set_parameters();
  void set_special_registers(bool only_of_block);
  // execute.cpp
  bool choose_split();
  bool choose_among_splits();
  u64 run_skipped_code(const Op& branch, LaneMask staying);
  void merge_splits();
  u64 run_split(u64 quantum);
  bool jump_together(const Op& op);
  void run_op(const Op& op);
  LaneMask guarded_lanes(const Op& op, LaneMask present);
  void compute_masked(const Op& op);
  const Step* compute_sampled(const Step* step, Warp* for_shortcuts);
  // control.cpp
  void follow_flow(const Op& op);
  void send(LaneMask leaving, Position to);
  void jump_by_table(const Op& op);
  void call(const Op& op);
  void enter(const Op& op, const Routine& callee, LaneMask callers);
  void return_to_caller();
  void exit_lanes();
  void announce_path();

  Grid* grid_ = nullptr;
  Block* block_ = nullptr;
  Machine* machine_ = nullptr;
  const Program* program_ = nullptr;
  BlockId block_id_;
  u32 index_ = 0;
  std::optional<KernelId> prepared_for_;  // whose constants the registers hold
  u64 grid_serial_ = 0;                   // whose parameters they hold
  std::size_t current_ = 0;
  LaneMask path_ = 0;  // the lanes that observers were last told are running
  bool turn_over_ = false, interrupted_ = false;
  bool is_alone_ = false;                        // its block runs by itself
  PerLane<std::vector<Value>> saved_registers_;  // of routines that recursion has entered again
};

inline RunningWarp& running(Warp& warp) { return static_cast<RunningWarp&>(warp); }
inline const RunningWarp& running(const Warp& warp) {
  return static_cast<const RunningWarp&>(warp);
}

}  // namespace assay::emulator
