// Grids for any number of items.
#pragma once

#include <cstddef>

#include "errors.cuh"

namespace kernels {

constexpr unsigned kDefaultThreads = 128;

__host__ __device__ constexpr size_t divide_up(size_t a, size_t b) { return (a + b - 1) / b; }

// Below capability 3.0 a grid is at most 65,535 blocks wide, so a longer one is folded into rows.
// The last row may end in a few spare blocks.
inline dim3 grid_for(size_t items, size_t items_per_block = kDefaultThreads) {
  constexpr size_t kWidestGrid = 65535;
  const size_t blocks = divide_up(items, items_per_block);
  const size_t rows = divide_up(blocks, kWidestGrid);
  return {static_cast<unsigned>(divide_up(blocks, rows)), static_cast<unsigned>(rows)};
}

__device__ inline size_t block_index() { return size_t{blockIdx.y} * gridDim.x + blockIdx.x; }
__device__ inline size_t thread_index() { return block_index() * blockDim.x + threadIdx.x; }

}  // namespace kernels
