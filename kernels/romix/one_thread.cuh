// One thread a hash, which moves its own entries.
#pragma once

#include "../common/memory.cuh"
#include "cores.cuh"
#include "scratchpad.cuh"

namespace kernels::romix {

// A team says how many lanes share a hash, what each holds of it, and how entries travel.
// `R` is scrypt's block size parameter.
template <class TeamCore, int R>
struct OneThread {
  static constexpr unsigned kLanes = 1;
  static constexpr int kEntryPieces = 8 * R;
  static constexpr size_t kSharedBytesPerWarp = 0;
  using State = Words<2 * R * TeamCore::Block::kSize>;

  __device__ static State read(const uint32_t* item) { return load_words<State::kSize>(item); }
  __device__ static void write(uint32_t* item, const State& x) { store_words(item, x); }

  __device__ static State mix(const State& x) { return block_mix<TeamCore>(x); }
  __device__ static uint32_t integerify(const State& x) {
    return x[State::kSize - TeamCore::Block::kSize];
  }

  __device__ static void store(const WarpPad& pad, uint32_t slot, const State& x) {
    if (!pad.spare) store_words(pad.pieces + size_t{pad.entry(slot)} * kEntryPieces, x);
  }

  template <class Reads>
  __device__ static State fetch(const WarpPad& pad, uint32_t slot, Reads reads) {
    return load_words<State::kSize>(pad.pieces + size_t{pad.entry(slot)} * kEntryPieces, reads);
  }
};

}  // namespace kernels::romix
