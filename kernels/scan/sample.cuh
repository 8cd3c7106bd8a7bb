// The two designs of the CUDA scan sample. Lengths are powers of two.
#pragma once

#include "../common/grid.cuh"
#include "../common/memory.cuh"

namespace kernels::scan::sample {

constexpr unsigned kThreads = 256;
constexpr unsigned kThreadWords = 4;
constexpr unsigned kTileWords = kThreads * kThreadWords;

// The sum of the values of earlier threads in the caller's group of `size`. The whole block calls.
__device__ inline uint32_t sum_before(uint32_t value, unsigned size) {
  __shared__ uint32_t sums[kThreads];
  uint32_t sum = value;
  for (unsigned distance = 1; distance < size; distance *= 2) {
    sums[threadIdx.x] = sum;
    __syncthreads();
    if ((threadIdx.x & (size - 1)) >= distance) sum += sums[threadIdx.x - distance];
    __syncthreads();
  }
  return sum - value;
}

// Scans arrays of 4 to 1024 words. Unless null, `totals` receives the sum of each tile.
static __global__ void scan_tiles(uint32_t* out, const uint32_t* in, size_t words, unsigned length,
                                  uint32_t* totals) {
  const size_t first = thread_index() * kThreadWords;
  const bool present = first < words;
  const Words<4> x = present ? load_words<4>(in + first) : Words<4>{};
  const uint32_t own = x[0] + x[1] + x[2] + x[3];
  const uint32_t before = sum_before(own, length / kThreadWords);
  if (!present) return;
  store_words(out + first,
              Words<4>{before, before + x[0], before + x[0] + x[1], before + own - x[3]});
  if (totals != nullptr && threadIdx.x == kThreads - 1) totals[block_index()] = before + own;
}

static __global__ void scan_totals(uint32_t* totals, size_t tiles, unsigned tiles_per_array) {
  const size_t tile = thread_index();
  const uint32_t before = sum_before(tile < tiles ? totals[tile] : 0, tiles_per_array);
  if (tile < tiles) totals[tile] = before;
}

static __global__ void add_totals(uint32_t* out, const uint32_t* totals, size_t tiles) {
  if (block_index() >= tiles) return;
  uint32_t* words = out + thread_index() * kThreadWords;
  const uint32_t before = totals[block_index()];
  store_words(words, load_words<4>(words) + Words<4>{before, before, before, before});
}

// Lengths 4 to 1024.
inline void scan_short(uint32_t* out, const uint32_t* in, size_t batch, size_t length) {
  scan_tiles<<<grid_for(batch * length, kTileWords), kThreads>>>(out, in, batch * length, length,
                                                                 nullptr);
  check_launch();
}

// Lengths 2048 to 262144. `totals` has a word for each tile. They are saved in the first step, and
// not rebuilt from the input, so `out` may equal `in`.
inline void scan_large(uint32_t* out, const uint32_t* in, size_t batch, size_t length,
                       uint32_t* totals) {
  const size_t tiles = batch * length / kTileWords;
  scan_tiles<<<grid_for(tiles, 1), kThreads>>>(out, in, batch * length, kTileWords, totals);
  scan_totals<<<grid_for(tiles, kThreads), kThreads>>>(totals, tiles, length / kTileWords);
  add_totals<<<grid_for(tiles, 1), kThreads>>>(out, totals, tiles);
  check_launch();
}

}  // namespace kernels::scan::sample
