// A single pass over any batch and length, a tile for each warp.
#pragma once

#include "chain.cuh"
#include "segments.cuh"

namespace kernels::scan {

template <class Tile>
__global__ void scan_with_look_back(Arrays arrays, Chain chain, size_t tiles) {
  if (thread_index() / kWarpSize >= tiles) return;
  const size_t index = read_lane(uint64_t{lane_index() == 0 ? chain.take_tile() : 0}, 0);
  const Tile tile(arrays, index);
  tile.write(
      chain.carry_into(index, tile.open_sum(), tile.starts_an_array(), tile.continues_an_array()));
}

inline void scan_in_one_pass(Scratch& scratch, const Arrays& arrays) {
  using WarpTile = Tile<8>;
  const size_t tiles = divide_up(arrays.words, WarpTile::kWords);
  scan_with_look_back<WarpTile>
      <<<grid_for(tiles * kWarpSize), kDefaultThreads>>>(arrays, Chain(scratch, tiles), tiles);
  check_launch();
}

}  // namespace kernels::scan
