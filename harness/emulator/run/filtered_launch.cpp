#include "harness/emulator/run/filtered_launch.h"

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "harness/emulator/floats/environment.h"

namespace assay::emulator {
namespace {

// Starting a thread costs about as much as a few thousand warp instructions.
constexpr u64 kInstructionsAThread = 20'000;

// Shares a launch's blocks among host threads, in batches that keep each in its own pages.
class BlockQueue {
 public:
  BlockQueue(u64 blocks, u64 seed)
      : blocks_(blocks), size_(std::clamp<u64>(blocks / 256, 1, 256)), swap_(mix_bits(seed) % 4) {}

  u64 batches() const { return (blocks_ + size_ - 1) / size_; }
  std::optional<u64> take() {
    const u64 batch = next_++;
    return batch < batches() ? std::optional(batch) : std::nullopt;
  }

  // Neighbours change places as the seed says, so that an order of atomics cannot be relied on.
  template <class Run>
  void for_each_block(u64 batch, Run run) const {
    for (u64 place = batch * size_; place < std::min(blocks_, (batch + 1) * size_); ++place) {
      const u64 group = std::bit_floor(std::min<u64>(4, blocks_ - (place & ~u64{3})));
      run(place % 4 < group ? place ^ (swap_ % group) : place);
    }
  }

 private:
  const u64 blocks_, size_, swap_;
  std::atomic<u64> next_ = 0;
};

// Whatever else stops an attempt stops the launch with no filter too, which then tells of it.
template <class Work>
std::optional<Rerun> rerun_after(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const Rerun& rerun) {
    return rerun;
  } catch (const std::exception&) {
    return Rerun::unfiltered;
  }
}

}  // namespace

bool FilteredLaunches::give_up() {
  if (is_attempting_) is_given_up_ = true;
  return is_attempting_;
}

bool FilteredLaunches::suits(const Launch& launch) const {
  const auto wants_all = [](const Observer* observer) { return observer->wants().every_event; };
  return launch.grid.volume() * launch.block.volume() >= machine_.options.fewest_filtered_threads &&
         !launch.is_cooperative && !(launch.is_programmatic && launch.wants_footprint) &&
         !machine_.settings.sample_blocks &&
         std::ranges::none_of(machine_.options.observers, wants_all);
}

Footprint FilteredLaunches::run_blocks_apart(const Request& request, GlobalClaims& claims) {
  BlockQueue queue(request.launch.grid.volume(), request.seed);
  DeferredAtomics atomics;
  const auto footprint =
      request.launch.wants_footprint ? std::make_unique<FootprintRecorder>() : nullptr;
  const u64 most_threads = std::min<u64>(machine_.options.threads, queue.batches());
  other_threads_warps_.resize(std::max<std::size_t>(other_threads_warps_.size(), most_threads));
  std::mutex mutex;
  std::optional<Rerun> rerun;
  u64 time = 0, instructions = 0;

  const auto work = [&](SpareWarps& warps, const std::function<void(u64)>& after_turns) {
    const DefaultFloatEnvironment floats;
    const auto touched = footprint ? std::make_unique<FootprintRecorder>() : nullptr;
    Attempt attempt{claims, is_given_up_, touched.get(), &atomics};
    u64 took = 0, ran = 0;
    const std::optional<Rerun> stop = rerun_after([&] {
      Grid grid(machine_, request.program, request.launch, {}, warps, request.seed, &attempt);
      grid.after_turns = after_turns;
      while (const std::optional<u64> batch = queue.take()) {
        attempt.batch.number = *batch;
        queue.for_each_block(*batch, [&](u64 block) { took += grid.run_alone(block); });
        atomics.finish(attempt.batch);
      }
      ran = grid.instructions();
    });
    const std::lock_guard lock(mutex);
    // After the first to stop, others may have computed on what it left undone.
    if (stop && !is_given_up_.exchange(true)) rerun = stop;
    if (stop) atomics.abandon();
    if (touched && !stop) footprint->add(*touched);
    time += took;
    instructions += ran;
  };
  {
    std::vector<std::jthread> others;
    work(spare_warps_, [&](u64 ran) {
      while (ran >= kInstructionsAThread && others.size() + 1 < most_threads) {
        others.emplace_back(work, std::ref(other_threads_warps_[others.size()]), nullptr);
      }
    });
  }
  if (rerun) throw Rerun{*rerun};
  machine_.clock += time;
  machine_.instructions += instructions;
  return footprint ? footprint->footprint() : Footprint{};
}

Footprint FilteredLaunches::run_interleaved(const Request& request, GlobalClaims& claims) {
  const auto footprint =
      request.launch.wants_footprint ? std::make_unique<FootprintRecorder>() : nullptr;
  Attempt attempt{claims, is_given_up_, footprint.get()};
  Grid(machine_, request.program, request.launch, machine_.options.observers, spare_warps_,
       request.seed, &attempt)
      .run();
  // Some findings wait for the launch's end.
  if (is_given_up_) throw Rerun::unfiltered;
  return footprint ? footprint->footprint() : Footprint{};
}

Footprint FilteredLaunches::attempt(Way way, const Request& request, GlobalClaims::Plan& plan) {
  const std::pair counts(machine_.clock, machine_.instructions);
  for (;;) {
    GlobalClaims claims(plan, request.launch.host_memory);
    Footprint footprint;
    is_given_up_ = false;
    is_attempting_ = true;
    const std::optional<Rerun> rerun =
        rerun_after([&] { footprint = (this->*way)(request, claims); });
    is_attempting_ = false;
    if (!rerun) return footprint;
    claims.roll_back();
    std::tie(machine_.clock, machine_.instructions) = counts;
    if (rerun != Rerun::same_way) throw Rerun{*rerun};
  }
}

std::optional<Footprint> FilteredLaunches::launch(const Program& program, const Launch& launch,
                                                  u64 seed) {
  if (!suits(launch)) return std::nullopt;
  GlobalClaims::Plan plan;
  std::optional<Footprint> footprint;
  const auto by = [&](Way way) {
    return rerun_after([&] { footprint = attempt(way, {program, launch, seed}, plan); });
  };
  if (by(&FilteredLaunches::run_blocks_apart) == Rerun::interleaved &&
      !unsuited_.contains(launch.kernel) && by(&FilteredLaunches::run_interleaved)) {
    unsuited_.insert(launch.kernel);
  }
  return footprint;
}

}  // namespace assay::emulator
