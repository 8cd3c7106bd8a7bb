#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "harness/base/random.h"
#include "harness/emulator/run/block.h"

namespace assay::emulator {

class HostSignalRecorder;
class SampleRecorder;

// What the device holds at once.
inline constexpr u64 kMostWarps = u64{64} * kMultiprocessors;
inline constexpr u64 kMostBlocks = u64{32} * kMultiprocessors;

using SpareWarps = std::vector<std::unique_ptr<RunningWarp>>;

// The blocks that a sample of a launch runs, in order.
std::vector<u64> sampled_blocks(const Launch& launch);

// One launch: starts its blocks in order, and gives their warps turns as the seed decides.
class Grid {
 public:
  Grid(Machine& its_machine, const Program& its_program, const Launch& its_launch,
       std::vector<Observer*> its_observers, SpareWarps& spare_warps, u64 seed,
       Attempt* its_attempt = nullptr);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid() { tell_progress(); }
  // Throws DeviceLost or CannotRun.
  void run();
  LaunchEvent event() const;

  // These take the place of run() in an attempt, and throw Rerun. The slot decides %smid.
  void begin_alone(u64 index, u32 slot);
  // Runs the block until it ends, or can go no further by itself. Returns whether it moved.
  bool advance_alone();
  // While no other block runs.
  void run_paused_warps();
  // Comes before anything that cannot be rolled back.
  void require_no_attempt() const {
    if (attempt != nullptr) throw Rerun::another_way;
  }
  // Origins::of() for a literal description, which seldom needs that table's lock.
  Origin origin_at(InstructionId instruction, std::string_view description,
                   std::string_view advice);

  template <class... Parameters, class... Arguments>
  void announce(void (Observer::*hook)(Parameters...), const Arguments&... arguments) const {
    for (Observer* observer : observers) (observer->*hook)(arguments...);
  }

  // Counts a finding that repeats an earlier one, so that its text need not be made again.
  // If this returns false, the next report() must be that finding.
  bool is_repeat(Kind kind, InstructionId instruction, u64 subject);
  void report(Finding finding);
  [[noreturn]] void fail(Finding finding);

  // The buffer that holds an address outside shared and local memory, for the op at `pc`.
  Region* region_at(Address address, u32 pc) {
    Region*& recent = recent_regions_[pc % recent_regions_.size()];
    if (recent == nullptr || !recent->holds(address, 1)) {
      recent = in_window(address, kParameterWindow) ? &parameters : machine.memory.find(address);
    }
    return recent;
  }

  // Frees a block of the device's heap.
  void release(Region& region);

  void note_exit() {
    ++epoch;
    since_exit_ = 0;
    waiting = 0;
  }
  const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }
  u64 instructions() const { return told_ + untold_; }
  u64 unstarted_blocks() const { return launch.grid.volume() - next_block_; }

  Machine& machine;
  const Program& program;
  const Launch& launch;
  const std::vector<Observer*> observers;
  Attempt* const attempt;  // null unless the launch runs behind the conflict filter
  const u64 serial;        // no other Grid has the same
  const bool lockstep;
  const bool sampling;
  Observer::Wants wants;
  CallTree calls;
  Region parameters;
  Address workspace = 0;  // of a cooperative launch
  u64 epoch = 0;          // goes up with anything that could end another thread's wait
  u64 waiting = 0;        // goes up while threads poll
  HostSignalRecorder* host_signals = nullptr;  // if the host and the kernel can signal each other
  SampleRecorder* sample = nullptr;            // if sampling
  u64 time_taken = 0;                          // by the blocks that have run alone
  u32 paused_warps = 0;
  u64 clock;
  u64 faulty_accesses = 0;

 private:
  static constexpr u64 kInstructionsBetweenNews = 1 << 14;

  void make_workspace();
  void schedule();
  void finish();
  bool start_block(std::optional<u32> slot = {});
  template <class Turn>
  u64 run_round(Turn turn);
  void end_block(Block& block);
  RunningWarp* choose_warp();
  bool wait_for_host(bool is_stuck);
  void take_turn(RunningWarp& warp);
  void tell_progress();

  SpareWarps& spare_warps_;
  const u64 seed_;
  Random random_;
  struct RecentOrigin {
    InstructionId instruction = 0;
    const char* description = nullptr;
    Origin origin = 0;
  };
  std::array<RecentOrigin, 128> recent_origins_;
  u64 lines_touched_ = 0, last_new_memory_ = 0;
  u64 told_ = 0, untold_ = 0;                 // warp instructions
  std::array<Region*, 64> recent_regions_{};  // by op, modulo the size
  std::vector<Buffer> shared_arrays_;
  std::vector<std::unique_ptr<Block>> blocks_, spare_blocks_;
  std::vector<RunningWarp*> warps_;  // of the blocks that are running
  u64 next_block_ = 0;
  u64 since_exit_ = 0;
  bool gave_up_ = false;
  std::vector<Finding> findings_;
  std::map<std::tuple<Kind, InstructionId, u64>, std::size_t> reported_;
};

}  // namespace assay::emulator
