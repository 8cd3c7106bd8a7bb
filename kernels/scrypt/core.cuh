// The scrypt core: ROMix with r = 1 over Salsa20/8.
#pragma once

#include "../common/scratch.cuh"
#include "../romix/four_lanes.cuh"
#include "../romix/one_thread.cuh"
#include "../romix/phases.cuh"
#include "../romix/tile.cuh"

namespace kernels::scrypt {

constexpr int kRounds = 8;
constexpr int kItemWords = 32;
constexpr size_t kItemBytes = kItemWords * sizeof(uint32_t);

using OneThread = romix::OneThread<romix::Core<romix::Salsa, kRounds>, 1>;
using Tiled = romix::Tiled<romix::Core<romix::Salsa, kRounds>>;
using FourLanes = romix::FourLanes<romix::Salsa, kRounds, 1>;

// Calls `run(batch)` for consecutive pieces of at most `piece` hashes.
template <class Run>
void in_batches(uint32_t* out, const uint32_t* in, size_t count, size_t n, size_t piece, Run run) {
  in_pieces(count, piece, [&](size_t first, size_t hashes) {
    const size_t word = first * kItemWords;
    run(romix::Batch{out + word, in + word, hashes, static_cast<uint32_t>(n)});
  });
}

// The core with one allocation for all scratchpads.
template <class Team, unsigned Gap = 1, class Reads = PlainReads>
void core(uint32_t* out, const uint32_t* in, size_t count, size_t n,
          romix::Schedule schedule = {}) {
  static Scratch scratch;
  const size_t piece = scratch.reserve_some(count, romix::scratchpad_bytes_per_hash<Team, Gap>(n));
  in_batches(out, in, count, n, piece, [&](const romix::Batch& batch) {
    romix::queue<Team, Gap>(batch, romix::OneAllocation{scratch.as<uint4>()}, schedule, Reads{});
  });
}

}  // namespace kernels::scrypt
