// One thread a hash, with entries staged through a shared tile so that eight lanes move each
// 128-byte line of global memory in one access.
#pragma once

#include "one_thread.cuh"

namespace kernels::romix {

constexpr int kLinePieces = 8;
constexpr int kLineWords = 4 * kLinePieces;
constexpr int kLinesPerAccess = kWarpSize / kLinePieces;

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
    TileRow* tile = warp_tile();
    uint4* entries = pad.pieces + size_t{slot * pad.hashes} * kEntryPieces + column();
#pragma unroll
    for (int line = 0; line < R; ++line) {
      store_words(tile[lane_index()], x.template slice<kLineWords>(line * kLineWords));
      sync_warp();
#pragma unroll
      for (int access = 0; access < kLinePieces; ++access) {
        const uint4 piece = tile[row(access)][column()];
        if (row(access) < pad.hashes) {
          entries[size_t{row(access)} * kEntryPieces + line * kLinePieces] = piece;
        }
      }
      sync_warp();
    }
  }

  template <class Reads>
  __device__ static State fetch(const WarpPad& pad, uint32_t slot, Reads reads) {
    TileRow* tile = warp_tile();
    State x;
#pragma unroll
    for (int line = 0; line < R; ++line) {
      uint4 pieces[kLinePieces];
#pragma unroll
      for (int access = 0; access < kLinePieces; ++access) {
        const size_t entry = read_lane(pad.entry(slot), row(access));
        pieces[access] = reads(pad.pieces + column() + entry * kEntryPieces + line * kLinePieces);
      }
#pragma unroll
      for (int access = 0; access < kLinePieces; ++access) {
        tile[row(access)][column()] = pieces[access];
      }
      sync_warp();
      x.set_slice(line * kLineWords, load_words<kLineWords>(tile[lane_index()]));
      sync_warp();
    }
    return x;
  }

 private:
  // The piece of the tile that this lane moves to or from global memory.
  __device__ static unsigned row(int access) {
    return access * kLinesPerAccess + lane_index() / kLinePieces;
  }
  __device__ static unsigned column() { return lane_index() % kLinePieces; }
};

}  // namespace kernels::romix
