#include "harness/emulator/run/filtered_launch.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "harness/emulator/run/event_queue.h"
#include "harness/emulator/run/host_threads.h"
#include "harness/emulator/sampling/sample_recorder.h"

namespace assay::emulator {
namespace {

constexpr u64 kMostBlocksTakingTurns = 32;
// After so many with no block ending, they may be waiting for one that has not started.
constexpr u64 kMostTurns = 1 << 14;
constexpr u64 kTurnsBetweenStarts = 4;

// Neighbours change places as the seed says, so that no order of blocks can be relied on.
u64 block_at(u64 place, u64 blocks, u64 seed) {
  const u64 group = std::bit_floor(std::min<u64>(4, blocks - place / 4 * 4));
  return place % 4 < group ? place ^ (derive_seed(seed, place / 4) % group) : place;
}

}  // namespace

// One attempt.
class FilteredLaunches::Try {
 public:
  Try(FilteredLaunches& owner, const Program& program, const Launch& launch, u64 seed,
      GlobalClaims::Plan& plan)
      : owner_(owner),
        machine_(owner.machine_),
        program_(program),
        launch_(launch),
        seed_(seed),
        sampled_(machine_.settings.sample_blocks ? sampled_blocks(launch) : std::vector<u64>()),
        blocks_(sampled_.empty() ? launch.grid.volume() : sampled_.size()),
        claims_(plan, launch.host_memory, !sampled_.empty()),
        threads_(std::min({u64{machine_.options.threads}, blocks_, kMostBlocks})),
        footprints_(threads_.count()),
        samples_(sampled_.empty() ? 0 : threads_.count()) {
    owner.is_given_up_ = &is_given_up_;
  }
  Try(const Try&) = delete;
  Try& operator=(const Try&) = delete;
  ~Try() { owner_.is_given_up_ = nullptr; }

  void run_blocks_apart() {
    // Batches keep each thread in pages of its own.
    const u64 size = std::clamp<u64>(blocks_ / 256, 1, 256);
    runners_.resize(threads_.count());
    threads_.run((blocks_ + size - 1) / size, [&](u64 batch, unsigned thread) {
      unless_given_up([&] {
        Runner& runner = runner_for(thread, thread, &atomics_);
        runner.attempt.batch.number = batch;
        for (u64 place = batch * size; place < std::min(blocks_, (batch + 1) * size); ++place) {
          u64 index = block_at(place, blocks_, seed_);
          if (!sampled_.empty()) index = sampled_[index];
          runner.grid.begin_alone(index, index % kMultiprocessors);
          runner.grid.advance_alone();
          if (runner.is_busy()) throw Rerun::another_way;
        }
        atomics_.finish(runner.attempt.batch);
      });
    });
  }

  void run_blocks_in_turns() {
    const u64 warps = (launch_.block.volume() + kLanes - 1) / kLanes;
    runners_.resize(std::min({blocks_, kMostBlocksTakingTurns, kMostWarps / warps}));
    const LaunchEvent event = runner_for(0, 0).grid.event();
    for (Observer* observer : machine_.options.observers) observer->launch_began(event);
    unless_given_up([&] { take_turns(); });
    for (Observer* observer : machine_.options.observers) observer->launch_ended();
  }

  // Nothing, with memory as it was, if it was given up.
  std::optional<Footprint> finish(SampleRecorder* sample) {
    if (is_given_up_) {
      claims_.roll_back();
      return std::nullopt;
    }
    for (const std::unique_ptr<Runner>& runner : runners_) {
      if (!runner) continue;
      machine_.clock += runner->grid.time_taken;
      machine_.instructions += runner->grid.instructions();
    }
    for (const SampleRecorder& part : samples_) sample->add(part);
    if (!launch_.wants_footprint) return Footprint{};
    FootprintRecorder& all = footprint_of(0);
    for (const auto& other : std::span(footprints_).subspan(1)) {
      if (other) all.add(*other);
    }
    return all.footprint();
  }

  Rerun rerun() const { return rerun_; }

 private:
  struct Runner {
    Runner(Try& of, u64 number, DeferredAtomics* atomics)
        : attempt{of.claims_, of.is_given_up_, atomics},
          grid(of.machine_, of.program_, of.launch_,
               std::vector<Observer*>(atomics == nullptr ? 1 : 0, &events),
               of.owner_.spare_warps_[number], of.seed_, &attempt) {}
    bool is_busy() const { return !grid.blocks().empty(); }

    Attempt attempt;
    EventQueue events;
    Grid grid;
    std::optional<u64> unstarted;  // the block that its next turn begins
  };

  FootprintRecorder& footprint_of(unsigned thread) {
    if (!footprints_[thread]) footprints_[thread] = std::make_unique<FootprintRecorder>();
    return *footprints_[thread];
  }

  Runner& runner_for(u64 number, unsigned thread, DeferredAtomics* atomics = nullptr) {
    if (!runners_[number]) runners_[number] = std::make_unique<Runner>(*this, number, atomics);
    Attempt& attempt = runners_[number]->attempt;
    if (launch_.wants_footprint) attempt.footprint = &footprint_of(thread);
    if (!samples_.empty()) runners_[number]->grid.sample = &samples_[thread];
    attempt.note_long_run = nullptr;
    if (thread == 0) attempt.note_long_run = [this] { threads_.start_others(); };
    return *runners_[number];
  }

  // Whatever else stops an attempt stops the launch with no filter too, which then tells of it.
  template <class Work>
  void unless_given_up(Work work) {
    try {
      if (!is_given_up_) work();
    } catch (const Rerun& rerun) {
      stop(rerun);
    } catch (const std::exception&) {
      stop(Rerun::another_way);
    }
  }

  void stop(Rerun rerun) {
    if (!is_given_up_.exchange(true)) rerun_ = rerun;
    atomics_.abandon();
  }

  // Blocks run side by side until each needs to signal, and then one after another for a moment.
  void take_turns() {
    std::vector<u32> idle(runners_.size()), busy;
    std::iota(idle.rbegin(), idle.rend(), 0);
    EventRelay relay(machine_.options.observers, threads_.count() > 1);
    for (u64 next = 0, turn = 0, last_end = 0; next < blocks_ || !busy.empty(); ++turn) {
      // Blocks that start together have their long work at the same turns.
      const bool starts = busy.empty() || turn - last_end >= kTurnsBetweenStarts;
      for (; starts && next < blocks_ && !idle.empty(); idle.pop_back()) {
        runner_for(busy.emplace_back(idle.back()), 0).unstarted = next++;
      }
      std::atomic<bool> has_moved = false;
      threads_.run_in_place(busy.size(), [&](u64 item, unsigned thread) {
        unless_given_up([&] {
          Runner& runner = runner_for(busy[item], thread);
          if (const auto index = std::exchange(runner.unstarted, {}))
            runner.grid.begin_alone(*index, busy[item]);
          if (runner.grid.advance_alone()) has_moved = true;
        });
      });
      bool has_changed = false;
      for (u64 place = 0; place < busy.size() && !is_given_up_; ++place) {
        Runner& runner = runner_for(busy[block_at(place, busy.size(), seed_ + turn)], 0);
        const u64 epoch = runner.grid.epoch;
        if (runner.grid.paused_warps != 0) has_moved = true;
        runner.grid.run_paused_warps();
        relay.take_from(runner.events);
        has_changed |= runner.grid.epoch != epoch;
      }
      std::erase_if(busy, [&](u32 number) {
        if (has_changed) ++runners_[number]->grid.epoch;
        if (runners_[number]->is_busy()) return false;
        idle.push_back(number);
        last_end = turn;
        return true;
      });
      const bool is_stuck = !has_moved && (idle.empty() || next == blocks_);
      if (is_given_up_ || is_stuck || turn - last_end > kMostTurns) throw Rerun::another_way;
    }
    relay.finish();
  }

  FilteredLaunches& owner_;
  Machine& machine_;
  const Program& program_;
  const Launch& launch_;
  const u64 seed_;
  const std::vector<u64> sampled_;  // empty if every block runs
  const u64 blocks_;
  GlobalClaims claims_;
  DeferredAtomics atomics_;
  std::atomic<bool> is_given_up_ = false;
  Rerun rerun_ = Rerun::another_way;
  HostThreads threads_;
  std::vector<std::unique_ptr<FootprintRecorder>> footprints_;  // by thread
  std::vector<SampleRecorder> samples_;                         // likewise
  std::vector<std::unique_ptr<Runner>> runners_;
};

bool FilteredLaunches::give_up() {
  if (is_given_up_ != nullptr) *is_given_up_ = true;
  return is_given_up_ != nullptr;
}

bool FilteredLaunches::suits(const Launch& launch) const {
  const auto wants_all = [](const Observer* observer) { return observer->wants().every_event; };
  return machine_.options.threads != 0 &&
         launch.grid.volume() * launch.block.volume() >= machine_.options.fewest_filtered_threads &&
         !launch.is_cooperative && !(launch.is_programmatic && launch.wants_footprint) &&
         std::ranges::none_of(machine_.options.observers, wants_all);
}

std::optional<Footprint> FilteredLaunches::launch(const Program& program, const Launch& launch,
                                                  u64 seed, SampleRecorder* sample) {
  if (!suits(launch)) return std::nullopt;
  GlobalClaims::Plan plan;
  const auto by = [&](void (Try::*way)()) {
    for (;;) {
      Try attempt(*this, program, launch, seed, plan);
      (attempt.*way)();
      std::optional<Footprint> footprint = attempt.finish(sample);
      if (footprint || attempt.rerun() == Rerun::another_way) return footprint;
      plan.notes_every_read |= attempt.rerun() == Rerun::noting_every_read;
    }
  };
  std::optional<Footprint> footprint = by(&Try::run_blocks_apart);
  const auto may_signal = [](const Op& op) { return op.may_signal; };
  if (footprint || unsuited_.contains(launch.kernel) ||
      std::ranges::none_of(program.ops, may_signal))
    return footprint;
  // A block may be waiting for one that the sample leaves out.
  if (sample != nullptr && sampled_blocks(launch).size() != launch.grid.volume()) return footprint;
  footprint = by(&Try::run_blocks_in_turns);
  if (!footprint) unsuited_.insert(launch.kernel);
  return footprint;
}

}  // namespace assay::emulator
