// Four lanes a hash. Each holds the operands of one quarter round, and they trade between rounds.
#pragma once

#include "../common/memory.cuh"
#include "cores.cuh"
#include "scratchpad.cuh"

namespace kernels::romix {

using Quarter = Words<4>;

// Salsa's exchange is a transposition, and so its own inverse.
__device__ inline void regroup(Salsa /*cipher*/, Quarter& x, int /*round*/) {
  x = {x[0], read_quad_neighbour(x[3], 1), read_quad_neighbour(x[2], 2),
       read_quad_neighbour(x[1], 3)};
}

__device__ inline void regroup(ChaCha /*cipher*/, Quarter& x, int round) {
  skew_quad(x, round == 0 ? 1 : -1);
}

template <class Cipher, int Rounds>
struct QuadCore {
  using Block = Quarter;

  __device__ static Block apply(const Block& input) {
    Block x = input;
#pragma unroll 1
    for (int done = 0; done < Rounds; done += 2) {
#pragma unroll
      for (int round = 0; round < 2; ++round) {
        Cipher::quarter(x[0], x[1], x[2], x[3]);
        regroup(Cipher{}, x, round);
      }
    }
    return x + input;
  }
};

// Entries stay in the lanes' own order: only inputs and outputs are rearranged.
template <class Cipher, int Rounds, int R>
struct FourLanes {
  static constexpr unsigned kLanes = kQuadSize;
  static constexpr int kEntryPieces = 8 * R;
  static constexpr size_t kSharedBytesPerWarp = 0;
  using State = Words<2 * R * Quarter::kSize>;

  __device__ static State read(const uint32_t* item) {
    State x;
#pragma unroll
    for (int i = 0; i < State::kSize; ++i) x[i] = item[word_of_item(i)];
    return x;
  }

  __device__ static void write(uint32_t* item, const State& x) {
#pragma unroll
    for (int i = 0; i < State::kSize; ++i) item[word_of_item(i)] = x[i];
  }

  __device__ static State mix(const State& x) { return block_mix<QuadCore<Cipher, Rounds>>(x); }
  __device__ static uint32_t integerify(const State& x) {
    return read_lane<kQuadSize>(x[State::kSize - Quarter::kSize], 0);
  }

  __device__ static void store(const WarpPad& pad, uint32_t slot, const State& x) {
    if (pad.spare) return;
#pragma unroll
    for (int block = 0; block < 2 * R; ++block) {
      store_words(piece(pad, slot, block), x.template slice<4>(4 * block));
    }
  }

  template <class Reads>
  __device__ static State fetch(const WarpPad& pad, uint32_t slot, Reads reads) {
    State x;
#pragma unroll
    for (int block = 0; block < 2 * R; ++block) {
      x.set_slice(4 * block, load_words<4>(piece(pad, slot, block), reads));
    }
    return x;
  }

 private:
  __device__ static int word_of_item(int i) {
    return i / 4 * kBlockWords + Cipher::word(0, static_cast<int>(lane_in_quad()), i % 4);
  }

  __device__ static uint4* piece(const WarpPad& pad, uint32_t slot, int block) {
    return pad.pieces + size_t{pad.entry(slot)} * kEntryPieces + block * kLanes + lane_in_quad();
  }
};

}  // namespace kernels::romix
