#include "harness/emulator/run/grid.h"

#include <utility>

#include "harness/base/error.h"
#include "harness/emulator/checkers/barriers.h"
#include "harness/emulator/checkers/hangs.h"
#include "harness/emulator/checkers/host_signals.h"
#include "harness/emulator/checkers/stack.h"
#include "harness/emulator/sampling/sample_recorder.h"

namespace assay::emulator {
namespace {

// Few blocks run at once, which keeps their state in cache. More start when those wait for them,
// up to what the device would hold.
constexpr u64 kUsualWarps = 16;
constexpr u64 kWaitingPerWarp = 512;
constexpr u64 kWaitingForHost = 16 * kWaitingPerWarp;
constexpr u64 kMostWaitingWhenSampling = 256 * kWaitingPerWarp;

std::atomic<u64> grids_made = 0;

// 0, 1, the powers of two, those that hold a thread whose index is a power of two, and the last.
u64 next_sampled_block(u64 index, u64 count, u64 threads) {
  if (index + 1 == count) return count;
  return std::min(
      {std::bit_ceil(index + 1), std::bit_ceil((index + 1) * threads) / threads, count - 1});
}

}  // namespace

std::vector<u64> sampled_blocks(const Launch& launch) {
  const u64 count = launch.grid.volume();
  std::vector<u64> blocks;
  for (u64 index = 0; index < count;
       index = next_sampled_block(index, count, launch.block.volume()))
    blocks.push_back(index);
  return blocks;
}

Grid::Grid(Machine& its_machine, const Program& its_program, const Launch& its_launch,
           std::vector<Observer*> its_observers, SpareWarps& spare_warps, u64 seed,
           Attempt* its_attempt)
    : machine(its_machine),
      program(its_program),
      launch(its_launch),
      observers(std::move(its_observers)),
      attempt(its_attempt),
      serial(++grids_made),
      lockstep(machine.options.capability.lockstep()),
      sampling(machine.settings.sample_blocks),
      calls(program),
      parameters({"the kernel's parameters", ptx::Space::param, 0, kParameterStart,
                  launch.parameters.size()},
                 kParameterStart),
      clock(machine.clock),
      spare_warps_(spare_warps),
      seed_(seed),
      random_(seed),
      shared_arrays_(program.shared_arrays) {
  parameters.write(0, launch.parameters);
  shared_arrays_.front().size = launch.dynamic_shared_bytes;
  for (const Observer* observer : observers) {
    wants.instructions |= observer->wants().instructions;
    wants.registers |= observer->wants().registers;
  }
}

bool Grid::is_repeat(Kind kind, InstructionId instruction, u64 subject) {
  require_no_attempt();
  const auto [entry, is_new] =
      reported_.try_emplace({kind, instruction, subject}, findings_.size());
  if (!is_new) ++findings_[entry->second].count;
  return !is_new;
}

// It is logged at once, since the launch may never end. Its repeats follow when it does.
void Grid::report(Finding finding) {
  require_no_attempt();
  machine.log.add(finding);
  findings_.emplace_back(std::move(finding)).count = 0;
}

void Grid::fail(Finding finding) {
  const std::string message = finding.message;
  report(std::move(finding));
  throw DeviceLost(message);
}

Origin Grid::origin_at(InstructionId instruction, std::string_view description,
                       std::string_view advice) {
  RecentOrigin& recent = recent_origins_[instruction % recent_origins_.size()];
  if (recent.instruction != instruction || recent.description != description.data()) {
    recent = {instruction, description.data(),
              machine.origins.of(instruction, description, advice)};
  }
  return recent.origin;
}

void Grid::release(Region& region) {
  machine.release(region);
  recent_regions_.fill(nullptr);
}

// Cooperative groups keep the grid's barrier in its second word.
void Grid::make_workspace() {
  constexpr u64 kWorkspaceBytes = 8;
  Region* region = machine.memory.allocate(
      {.name = "the grid's barrier", .size = kWorkspaceBytes, .is_grid_barrier = true});
  if (region == nullptr) throw CannotRun("the emulator is out of memory");
  region->fill(0, kWorkspaceBytes, 0);
  workspace = machine.announce(region)->start;
}

LaunchEvent Grid::event() const {
  return {program.name,
          launch.grid,
          launch.block,
          lockstep,
          sampling,
          shared_arrays_,
          program.shared_bytes + launch.dynamic_shared_bytes,
          program.symbol};
}

void Grid::run() {
  if (launch.is_cooperative) make_workspace();
  announce(&Observer::launch_began, event());
  try {
    schedule();
  } catch (...) {
    finish();
    throw;
  }
  finish();
}

void Grid::finish() {
  machine.clock = clock;
  machine.instructions += instructions();
  for (Finding& finding : findings_) {
    if (finding.count != 0) machine.log.add(std::move(finding));
  }
  announce(&Observer::launch_ended);
  if (workspace != 0) release(*machine.memory.find(workspace));
}

void Grid::schedule() {
  while (!gave_up_) {
    while ((launch.is_cooperative || blocks_.size() < 2 || warps_.size() < kUsualWarps) &&
           start_block()) {
    }
    if (blocks_.empty()) return;
    if (waiting > kWaitingPerWarp * warps_.size() && start_block()) waiting = 0;
    if (waiting > kWaitingForHost * warps_.size() && wait_for_host(false)) continue;
    // A sampled block may be waiting for one that never runs.
    if (sampling && waiting > kMostWaitingWhenSampling * warps_.size()) return;
    if (RunningWarp* warp = choose_warp()) {
      take_turn(*warp);
    } else if (!start_block() && !wait_for_host(true)) {
      if (sampling) return;
      report_standstill(*this);
    }
  }
}

// Returns whether the host has had a turn, and the kernel may now get further.
bool Grid::wait_for_host(bool is_stuck) {
  if (host_signals == nullptr ||
      !(is_stuck ? host_signals->has_polled() : host_signals->has_polled_for_host()))
    return false;
  waiting = 0;
  bool goes_on = false;
  for (bool has_host = true; !goes_on && has_host;) {
    has_host = launch.wait_for_host(is_stuck);
    // A kernel that is not stuck may have changed the word itself.
    goes_on = is_stuck ? host_signals->take_change() : has_host;
  }
  if (!goes_on) return false;
  ++epoch;
  since_exit_ = 0;
  return true;
}

RunningWarp* Grid::choose_warp() {
  const std::size_t first = random_.below(warps_.size());
  for (std::size_t i = 0; i < warps_.size(); ++i) {
    RunningWarp* warp = warps_[first + i - (first + i < warps_.size() ? 0 : warps_.size())];
    if (warp->can_run()) return warp;
  }
  return nullptr;
}

void Grid::tell_progress() {
  if (auto* progress = machine.options.progress) {
    progress->fetch_add(untold_, std::memory_order_relaxed);
  }
  told_ += std::exchange(untold_, 0);
}

void Grid::take_turn(RunningWarp& warp) {
  // Short turns shuffle the order of nearby accesses, and long ones let a warp run far ahead.
  const u64 ran = warp.run(u64{16} << random_.below(12));
  clock += ran;
  since_exit_ += ran;
  if ((untold_ += ran) >= kInstructionsBetweenNews) tell_progress();
  Block& block = warp.block();
  if (block.live_warps == 0 || block.abandoned) return end_block(block);
  if (!warp.can_run()) check_for_deadlock(block);
  const u64 budget = machine.settings.hang_budget;
  if (budget == 0 || since_exit_ <= budget || warp.live == 0 || wait_for_host(false)) return;
  if (!sampling) report_spent_budget(warp, since_exit_);
  gave_up_ = true;
}

bool Grid::start_block(std::optional<u32> slot) {
  const u64 threads = launch.block.volume();
  const auto warp_count = static_cast<u32>((threads + kLanes - 1) / kLanes);
  const bool is_full = blocks_.size() >= kMostBlocks || warps_.size() + warp_count > kMostWarps;
  if (unstarted_blocks() == 0 || (is_full && !launch.is_cooperative)) return false;
  if (spare_blocks_.empty()) {
    Block& fresh = *spare_blocks_.emplace_back(std::make_unique<Block>());
    fresh.id.slot = static_cast<u32>(blocks_.size());
    for (const Buffer& array : shared_arrays_) {
      fresh.shared.push_back(
          std::make_unique<Region>(array, kSharedWindow + shared_address(array)));
    }
    if (attempt != nullptr)
      fresh.filter =
          std::make_unique<BlockFilter>(*attempt, shared_arrays_, lockstep ? warp_count : 0);
  }
  Block& block = *blocks_.emplace_back(std::move(spare_blocks_.back()));
  spare_blocks_.pop_back();
  block.id.index = next_block_;
  if (slot) block.id.slot = *slot;
  if (block.filter) block.filter->begin_block();
  next_block_ =
      sampling ? next_sampled_block(next_block_, launch.grid.volume(), threads) : next_block_ + 1;
  block.exited.assign(warp_count, 0);
  block.live_warps = warp_count;
  block.parked_warps = 0;
  block.abandoned = block.lost_a_store = false;
  if (sampling) sample->note_block(block.id.index, false);
  for (const auto& array : block.shared) {
    array->forget(0, array->buffer.size);
    if (array->buffer.id == program.reserved_array) array->fill(0, array->buffer.size, 0);
  }
  for (u32 index = 0; index < warp_count; ++index) {
    if (spare_warps_.empty()) spare_warps_.push_back(std::make_unique<RunningWarp>());
    RunningWarp& warp = *block.warps.emplace_back(std::move(spare_warps_.back()));
    spare_warps_.pop_back();
    warp.start(*this, block, index, static_cast<LaneMask>(low_bits(threads - kLanes * index)));
    warps_.push_back(&warp);
  }
  announce(&Observer::block_began, block.id);
  if (program.is_recursive) check_stack(*block.warps.front(), *calls.root(), 0);
  return true;
}

void Grid::end_block(Block& block) {
  announce(&Observer::block_ended, block.id);
  if (sampling) sample->note_block(block.id.index, !block.abandoned && !block.lost_a_store);
  std::erase_if(warps_, [&](const RunningWarp* warp) { return &warp->block() == &block; });
  // Backwards, so that each serves the same warp of the next block.
  std::move(block.warps.rbegin(), block.warps.rend(), std::back_inserter(spare_warps_));
  block.warps.clear();
  block.states.clear();
  for (const unsigned number : EachLane(std::exchange(block.barriers_in_use, 0))) {
    block.barriers[number] = {};
  }
  const auto found = std::ranges::find(blocks_, &block, &std::unique_ptr<Block>::get);
  spare_blocks_.push_back(std::move(*found));
  blocks_.erase(found);
}

}  // namespace assay::emulator
