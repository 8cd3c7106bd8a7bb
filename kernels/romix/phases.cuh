// The two loops of scryptROMix (RFC 7914 section 5), as device functions and as kernels.
#pragma once

#include "../common/memory.cuh"
#include "scratchpad.cuh"

namespace kernels::romix {

// With a lookup gap, only every Gap-th entry is stored, and the others are recomputed.
template <class Team, unsigned Gap = 1>
struct Fill {
  using State = typename Team::State;

  __device__ State operator()(const State& x, const WarpPad& pad, uint32_t step) const {
    if (step % Gap == 0) Team::store(pad, step / Gap, x);
    return Team::mix(x);
  }
};

template <class Team, unsigned Gap = 1, class Reads = PlainReads>
struct Revisit {
  using State = typename Team::State;

  uint32_t n;
  Reads reads;

  __device__ State operator()(const State& x, const WarpPad& pad, uint32_t /*step*/) const {
    const uint32_t j = Team::integerify(x) & (n - 1);
    State v = Team::fetch(pad, j / Gap, reads);
    // Every lane makes every turn, since mixing may exchange words across the whole warp.
#pragma unroll 1
    for (unsigned skipped = 1; skipped < Gap; ++skipped) {
      const State next = Team::mix(v);
      if (skipped <= j % Gap) v = next;
    }
    return Team::mix(x ^ v);
  }
};

struct Batch {
  uint32_t* out;
  const uint32_t* in;  // May equal `out`.
  size_t count;
  uint32_t n;
};

struct Steps {
  uint32_t first;
  uint32_t end;
};

template <class State, class Phase>
__device__ __forceinline__ State run_steps(State x, const WarpPad& pad, Steps steps, Phase phase) {
#pragma unroll 1
  for (uint32_t step = steps.first; step < steps.end; ++step) x = phase(x, pad, step);
  return x;
}

template <class Team, class Allocation, class Phase>
__global__ void advance(Batch batch, Allocation allocation, uint32_t slots, Steps steps,
                        Phase phase) {
  const Seat<Team> seat;
  if (seat.is_beyond(batch.count)) return;
  const WarpPad pad = seat.pad(allocation, batch.count, slots);
  const auto x = run_steps(Team::read(batch.in + seat.first_word(pad)), pad, steps, phase);
  sync_warp();  // Spare lanes have read the words that the last hash is about to overwrite.
  if (!pad.spare) Team::write(batch.out + seat.first_word(pad), x);
}

struct Schedule {
  unsigned warps_per_block = 4;
  uint32_t steps_per_launch = UINT32_MAX;
  cudaStream_t stream = nullptr;
};

template <class Team, unsigned Gap = 1>
constexpr size_t scratchpad_bytes_per_hash(size_t n) {
  return divide_up(n, Gap) * Team::kEntryPieces * sizeof(uint4);
}

// Queues ROMix of a batch. No launch holds steps of both phases, so the second phase may read the
// scratchpad through any cache. Between launches the state waits in the output.
template <class Team, unsigned Gap = 1, class Allocation, class Reads = PlainReads>
void queue(Batch batch, Allocation allocation, Schedule schedule = {}, Reads reads = {}) {
  const unsigned threads = schedule.warps_per_block * kWarpSize;
  const dim3 grid = grid_for(batch.count, threads / Team::kLanes);
  const size_t shared_bytes = schedule.warps_per_block * Team::kSharedBytesPerWarp;
  const auto queue_phase = [&](auto phase) {
    for (Steps steps{0, 0}; steps.end < batch.n; batch.in = batch.out) {
      steps = {steps.end, steps.end + min(schedule.steps_per_launch, batch.n - steps.end)};
      advance<Team><<<grid, threads, shared_bytes, schedule.stream>>>(
          batch, allocation, divide_up(batch.n, Gap), steps, phase);
      check_launch();
    }
  };
  queue_phase(Fill<Team, Gap>{});
  queue_phase(Revisit<Team, Gap, Reads>{batch.n, reads});
}

}  // namespace kernels::romix
