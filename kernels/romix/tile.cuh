// One thread a hash, with entries staged through a shared tile so that eight lanes move each one,
// a 128-byte line of global memory, in one access.
#pragma once

#include "one_thread.cuh"

namespace kernels::romix {

constexpr int kLinePieces = 8;

// A row for each lane. Padding by a whole piece avoids bank conflicts and keeps rows aligned.
using TileRow = uint4[kLinePieces + 1];

__device__ inline TileRow* warp_tile() {
  extern __shared__ uint4 tiles[];
  return reinterpret_cast<TileRow*>(tiles) + warp_in_block() * kWarpSize;
}

template <class TeamCore>
struct Tiled : OneThread<TeamCore, 1> {
  using typename OneThread<TeamCore, 1>::State;
  static constexpr size_t kSharedBytesPerWarp = kWarpSize * sizeof(TileRow);

  __device__ static void store(const WarpPad& pad, uint32_t slot, const State& x) {
    uint4* entries = pad.pieces + size_t{slot * pad.hashes + first_row()} * kLinePieces + column();
    const int rows_in_use = static_cast<int>(pad.hashes) - static_cast<int>(first_row());
    store_words(warp_tile()[lane_index()], x);
    sync_warp();
#pragma unroll
    for (int row = 0; row < kLinePieces; ++row) {
      const uint4 piece = group_rows()[row][column()];
      if (row < rows_in_use) entries[row * kLinePieces] = piece;
    }
    sync_warp();
  }

  template <class Reads>
  __device__ static State fetch(const WarpPad& pad, uint32_t slot, Reads reads) {
    uint4 pieces[kLinePieces];
#pragma unroll
    for (int row = 0; row < kLinePieces; ++row) {
      const size_t entry = read_lane<kLinePieces>(pad.entry(slot), row);
      pieces[row] = reads(pad.pieces + column() + entry * kLinePieces);
    }
#pragma unroll
    for (int row = 0; row < kLinePieces; ++row) group_rows()[row][column()] = pieces[row];
    sync_warp();
    const State x = load_words<State::kSize>(warp_tile()[lane_index()]);
    sync_warp();
    return x;
  }

 private:
  // Eight neighbouring lanes move their eight rows, and each takes one column.
  __device__ static unsigned column() { return lane_index() % kLinePieces; }
  __device__ static unsigned first_row() { return lane_index() / kLinePieces * kLinePieces; }
  __device__ static TileRow* group_rows() { return warp_tile() + first_row(); }
};

}  // namespace kernels::romix
