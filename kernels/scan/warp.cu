// Warp shuffles alone, in three launches: sum the tiles, carry the sums along, scan the tiles.
#include "../common/scratch.cuh"
#include "segments.cuh"

using namespace kernels;
using Tile = scan::Tile<8>;

__global__ void sum_tiles(uint32_t* sums, scan::Arrays arrays, size_t tiles) {
  const size_t index = thread_index() / kWarpSize;
  if (index >= tiles) return;
  const Tile tile(arrays, index);
  if (lane_index() == 0) sums[index] = tile.open_sum();
}

// One warp turns each tile's sum into that of its last array so far.
__global__ void carry_sums(uint32_t* sums, size_t tiles, size_t length) {
  uint32_t carry = 0;
  for (size_t first = 0; first < tiles; first += kWarpSize) {
    const size_t index = first + lane_index();
    const size_t last_position = ((index + 1) * Tile::kWords - 1) % length;
    const unsigned reach = min(last_position / Tile::kWords, size_t{kWarpSize});
    uint32_t sum = scan::inclusive_sum(index < tiles ? sums[index] : 0, reach);
    if (reach > lane_index()) sum += carry;
    if (index < tiles) sums[index] = sum;
    carry = scan::from_last_lane(sum);
  }
}

__global__ void scan_tiles(const uint32_t* sums, scan::Arrays arrays, size_t tiles) {
  const size_t index = thread_index() / kWarpSize;
  if (index >= tiles) return;
  const Tile tile(arrays, index);
  tile.write(tile.continues_an_array() ? sums[index - 1] : 0);
}

extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch,
                                     size_t length) {
  static Scratch sums;
  const scan::Arrays arrays{out, in, batch * length, length};
  const size_t tiles = divide_up(arrays.words, Tile::kWords);
  sums.reserve(tiles * sizeof(uint32_t));
  const dim3 grid = grid_for(tiles * kWarpSize);
  sum_tiles<<<grid, kDefaultThreads>>>(sums.as<uint32_t>(), arrays, tiles);
  carry_sums<<<1, kWarpSize>>>(sums.as<uint32_t>(), tiles, length);
  scan_tiles<<<grid, kDefaultThreads>>>(sums.as<uint32_t>(), arrays, tiles);
  check_launch();
}
