// Decoupled look-back (Merrill and Garland, 2016): each tile publishes its own sum at once, and
// finds its carry by adding those of earlier tiles until it meets one that knows its whole prefix.
#pragma once

#include "../common/scratch.cuh"
#include "warp_scan.cuh"

namespace kernels::scan {

class Chain {
 public:
  // Queues the reset of a chain of `tiles` tiles.
  Chain(Scratch& scratch, size_t tiles) {
    const size_t bytes = (kFirstTile + tiles * kSpacing) * sizeof(Link);
    scratch.reserve(bytes);
    links_ = scratch.as<Link>();
    check(cudaMemsetAsync(links_, 0, bytes), "clearing the look-back chain");
  }

  // Tiles are handed out in the order in which work starts, so a tile waits only for tiles that
  // are already running, whatever order the blocks run in.
  __device__ size_t take_tile() const { return atomicAdd(links_, Link{1}); }

  // Publishes the tile's `sum` and returns its carry. A whole warp calls. If an array `starts` in
  // the tile, `sum` covers the last such array; a tile that `continues` none has no carry.
  __device__ uint32_t carry_into(size_t tile, uint32_t sum, bool starts, bool continues) const {
    publish(tile, starts ? kPrefix : kOwnSum, sum);
    if (!continues) return 0;
    const uint32_t carry = look_back(tile);
    if (!starts) publish(tile, kPrefix, carry + sum);
    return carry;
  }

 private:
  // State and sum share one word, so no fence is needed between them.
  using Link = unsigned long long;
  enum State : uint32_t { kEmpty, kOwnSum, kPrefix };

  // The counter has a cache line to itself.
  static constexpr size_t kFirstTile = 16;
  // Each tile has a 32-byte sector to itself: writers that share one hold each other up.
  static constexpr size_t kSpacing = 4;

  __device__ volatile Link& link(size_t tile) const { return links_[kFirstTile + tile * kSpacing]; }

  __device__ void publish(size_t tile, State state, uint32_t sum) const {
    if (lane_index() == 0) link(tile) = join_halves(sum, state);
  }

  // Lane i watches the tile i + 1 places before `end`.
  __device__ uint32_t look_back(size_t end) const {
    uint32_t sum = 0;
    while (true) {
      const Link seen = lane_index() < end ? link(end - 1 - lane_index()) : join_halves(0, kPrefix);
      const uint32_t prefixes = ballot(high_half(seen) == kPrefix);
      const uint32_t needed = prefixes ^ (prefixes - 1);  // Up to the nearest prefix, or all.
      if ((ballot(high_half(seen) == kEmpty) & needed) != 0) continue;
      if ((needed >> lane_index() & 1) != 0) sum += low_half(seen);
      if (prefixes != 0) return from_last_lane(inclusive_sum(sum));
      end -= kWarpSize;
    }
  }

  Link* links_;
};

}  // namespace kernels::scan
