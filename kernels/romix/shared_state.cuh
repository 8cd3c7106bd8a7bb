// One thread a hash, whose state is a row of shared memory. BlockMix can then be a loop around one
// copy of the core, with one block in registers. Neighbouring lanes move each other's entries, so
// that an access covers whole lines of global memory.
#pragma once

#include "../common/memory.cuh"
#include "cores.cuh"
#include "scratchpad.cuh"

namespace kernels::romix {

template <int R>
class SharedState {
 public:
  static constexpr unsigned kLanes = 1;
  static constexpr int kEntryPieces = 8 * R;
  // Padding by a whole piece avoids bank conflicts and keeps rows aligned.
  using Row = uint4[kEntryPieces + 1];
  static constexpr size_t kSharedBytesPerWarp = kWarpSize * sizeof(Row);

  __device__ static void read(const uint32_t* item) {
    copy_entry(own_row(), reinterpret_cast<const uint4*>(item));
  }

  __device__ static void write(uint32_t* item) {
    copy_entry(reinterpret_cast<uint4*>(item), own_row());
  }

  // scryptBlockMix in place. With two pairs of blocks, each is read before its place is written.
  // Returns Integerify of the result.
  template <class Core>
  __device__ static uint32_t mix() {
    static_assert(R <= 2, "a longer row would be overwritten too early");
    auto y = load_block(kBlocks - 1) ^ load_block(0);
    uint32_t first_word = 0;
#pragma unroll 1
    for (unsigned i = 0; i < kBlocks; ++i) {
      y = Core::apply(y);
      const auto next = load_block((i + 1) % kBlocks);
      store_words(block(i / 2 + i % 2 * R), y);  // Even blocks first, then odd.
      first_word = y[0];
      y ^= next;
    }
    return first_word;
  }

  __device__ static void store(const WarpPad& pad, uint32_t slot) {
    uint4* entries = pad.pieces + size_t{slot * pad.hashes + first_row()} * kEntryPieces + column();
    const int rows_in_use = static_cast<int>(pad.hashes) - static_cast<int>(first_row());
    sync_warp();
#pragma unroll
    for (int row = 0; row < kEntryPieces; ++row) {
      const uint4 piece = *group_piece(row);
      if (row < rows_in_use) entries[row * kEntryPieces] = piece;
    }
    sync_warp();
  }

  __device__ static void xor_entry(const WarpPad& pad, uint32_t slot) {
    constexpr int kLoadsAtOnce = 8;
    const uint32_t own_entry = pad.entry(slot);
    sync_warp();
#pragma unroll 1
    for (int first = 0; first < kEntryPieces; first += kLoadsAtOnce) {
      Words<4> pieces[kLoadsAtOnce];
#pragma unroll
      for (int i = 0; i < kLoadsAtOnce; ++i) {
        const size_t entry = read_lane<kEntryPieces>(own_entry, first + i);
        pieces[i] = load_words<4>(pad.pieces + column() + entry * kEntryPieces);
      }
#pragma unroll
      for (int i = 0; i < kLoadsAtOnce; ++i) {
        store_words(group_piece(first + i), load_words<4>(group_piece(first + i)) ^ pieces[i]);
      }
    }
    sync_warp();
  }

 private:
  static constexpr unsigned kBlocks = 2 * R;

  __device__ static Row* rows() {
    extern __shared__ uint4 states[];
    return reinterpret_cast<Row*>(states);
  }

  __device__ static uint4* own_row() { return rows()[threadIdx.x]; }
  __device__ static uint4* block(unsigned index) { return own_row() + index * (kBlockWords / 4); }
  __device__ static Words<kBlockWords> load_block(unsigned index) {
    return load_words<kBlockWords>(block(index));
  }

  __device__ static void copy_entry(uint4* to, const uint4* from) {
#pragma unroll 4
    for (int i = 0; i < kEntryPieces; ++i) to[i] = from[i];
  }

  // A group has a lane for each piece of an entry. They move their rows, and each takes one column.
  __device__ static unsigned column() { return threadIdx.x % kEntryPieces; }
  __device__ static unsigned first_row() { return lane_index() - column(); }
  __device__ static uint4* group_piece(int row) {
    return &(rows() + (threadIdx.x - column()))[row][column()];
  }
};

}  // namespace kernels::romix
