// A matrix whose words alternate with those of other threads, so that lanes in the same row read
// neighbouring words.
#pragma once

#include "lyra2.cuh"

namespace kernels::lyra2 {

template <class Coin, class Layout>
struct InterleavedMatrix {
  using Cell = typename Layout::Cell;
  static constexpr int kUnroll = 1;
  static constexpr int kWordsPerThread = Coin::kRows * Coin::kColumns * Cell::kSize;

  uint64_t* first_word;
  unsigned threads;

  __device__ Cell load(unsigned row, int column) const {
    Cell cell;
#pragma unroll
    for (int i = 0; i < Cell::kSize; ++i) cell[i] = at(row, column, i);
    return cell;
  }

  __device__ void store(unsigned row, int column, const Cell& cell) {
#pragma unroll
    for (int i = 0; i < Cell::kSize; ++i) at(row, column, i) = cell[i];
  }

 private:
  __device__ uint64_t& at(unsigned row, int column, int word) const {
    return first_word[size_t{(row * Coin::kColumns + column) * Cell::kSize + word} * threads];
  }
};

}  // namespace kernels::lyra2
