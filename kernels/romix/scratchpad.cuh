// How hashes are dealt to warps, and where a warp keeps their entries.
#pragma once

#include "../common/grid.cuh"
#include "../common/lanes.cuh"

namespace kernels::romix {

// A warp's scratchpad holds slot 0 of each of its hashes, then slot 1 of each, and so on.
// In a batch's last warp, spare lanes repeat the last hash and store nothing. That keeps all 32
// lanes together for exchanges, and needs no memory beyond the batch's own.
struct WarpPad {
  uint4* pieces;
  unsigned hashes;  // In this warp.
  unsigned hash;    // This lane's, within the warp.
  bool spare;

  // Fits 32 bits for any scratchpad under 512 GiB.
  __device__ uint32_t entry(uint32_t slot) const { return slot * hashes + hash; }
};

// The warps' scratchpads lie back to back.
struct OneAllocation {
  uint4* pieces;

  __device__ uint4* of_warp(size_t warp, size_t pieces_per_warp) const {
    return pieces + warp * pieces_per_warp;
  }
};

struct AllocationPerWarp {
  uint4* const* table;

  __device__ uint4* of_warp(size_t warp, size_t /*pieces_per_warp*/) const { return table[warp]; }
};

// What a thread works on. `Team` is one of the ways to give lanes to a hash.
template <class Team>
struct Seat {
  static constexpr unsigned kHashesPerWarp = kWarpSize / Team::kLanes;

  size_t warp = thread_index() / kWarpSize;

  __device__ size_t first_item() const { return warp * kHashesPerWarp; }
  __device__ bool is_beyond(size_t count) const { return first_item() >= count; }

  template <class Allocation>
  __device__ WarpPad pad(const Allocation& allocation, size_t count, uint32_t slots) const {
    const unsigned hashes = min(count - first_item(), size_t{kHashesPerWarp});
    const unsigned hash = lane_index() / Team::kLanes;
    uint4* pieces = allocation.of_warp(warp, size_t{slots} * kHashesPerWarp * Team::kEntryPieces);
    return {pieces, hashes, min(hash, hashes - 1), hash >= hashes};
  }

  // Of this lane's hash, in an array of inputs or outputs.
  __device__ size_t first_word(const WarpPad& pad) const {
    return (first_item() + pad.hash) * Team::kEntryPieces * 4;
  }
};

}  // namespace kernels::romix
