// One thread a hash, with entries staged through a shared tile so that eight lanes move each
// 128-byte line of global memory in one access.
#pragma once

#include "one_thread.cuh"

namespace kernels::romix {

constexpr int kLinePieces = 8;
constexpr int kLineWords = 4 * kLinePieces;

// A row for each lane. Padding by a whole piece avoids bank conflicts and keeps rows aligned.
using TileRow = uint4[kLinePieces + 1];

__device__ inline TileRow* warp_tile() {
  extern __shared__ uint4 tiles[];
  return reinterpret_cast<TileRow*>(tiles) + warp_in_block() * kWarpSize;
}

template <class TeamCore, int R>
struct Tiled : OneThread<TeamCore, R> {
  using typename OneThread<TeamCore, R>::State;
  using OneThread<TeamCore, R>::kEntryPieces;
  static constexpr size_t kSharedBytesPerWarp = kWarpSize * sizeof(TileRow);

  __device__ static void store(const WarpPad& pad, uint32_t slot, const State& x) {
    uint4* entries = pad.pieces + size_t{slot * pad.hashes + first_row()} * kEntryPieces + column();
    const int rows_in_use = static_cast<int>(pad.hashes) - static_cast<int>(first_row());
#pragma unroll
    for (int line = 0; line < R; ++line) {
      store_words(warp_tile()[lane_index()], x.template slice<kLineWords>(line * kLineWords));
      sync_warp();
#pragma unroll
      for (int row = 0; row < kLinePieces; ++row) {
        const uint4 piece = group_rows()[row][column()];
        if (row < rows_in_use) entries[row * kEntryPieces + line * kLinePieces] = piece;
      }
      sync_warp();
    }
  }

  template <class Reads>
  __device__ static State fetch(const WarpPad& pad, uint32_t slot, Reads reads) {
    State x;
#pragma unroll
    for (int line = 0; line < R; ++line) {
      uint4 pieces[kLinePieces];
#pragma unroll
      for (int row = 0; row < kLinePieces; ++row) {
        const size_t entry = read_lane<kLinePieces>(pad.entry(slot), row);
        pieces[row] = reads(pad.pieces + column() + entry * kEntryPieces + line * kLinePieces);
      }
#pragma unroll
      for (int row = 0; row < kLinePieces; ++row) group_rows()[row][column()] = pieces[row];
      sync_warp();
      x.set_slice(line * kLineWords, load_words<kLineWords>(warp_tile()[lane_index()]));
      sync_warp();
    }
    return x;
  }

 private:
  // Eight neighbouring lanes move their eight rows, and each takes one column.
  __device__ static unsigned column() { return lane_index() % kLinePieces; }
  __device__ static unsigned first_row() { return lane_index() / kLinePieces * kLinePieces; }
  __device__ static TileRow* group_rows() { return warp_tile() + first_row(); }
};

}  // namespace kernels::romix
