// A ring of words in shared memory, with funnel shifts for unaligned positions. A thread's words
// all lie in one bank, so lanes never conflict, wherever their pointers are.
#pragma once

#include "fastkdf.cuh"

namespace kernels::fastkdf {

class WordRing {
 public:
  static constexpr unsigned kThreads = 64;

  __device__ explicit WordRing(int ring) {
    __shared__ uint32_t rings[2][kRingWords][kThreads];
    rows_ = rings[ring];
  }

  __device__ void set_word(int index, uint32_t word) { at(index) = word; }

  template <int N>
  __device__ Words<N> window(unsigned position) const {
    Words<N> words;
    uint32_t low = at(position / 4);
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const uint32_t high = at(position / 4 + i + 1);
      words[i] = funnel_right(low, high, 8 * position);
      low = high;
    }
    return words;
  }

  template <int N>
  __device__ void xor_into(unsigned position, const Words<N>& words) {
#pragma unroll
    for (int i = 0; i <= N; ++i) {
      const uint32_t low = i > 0 ? words[i - 1] : 0;
      const uint32_t high = i < N ? words[i] : 0;
      at(position / 4 + i) ^= funnel_left(low, high, 8 * position);
    }
  }

 private:
  __device__ uint32_t& at(unsigned index) const { return rows_[index % kRingWords][threadIdx.x]; }

  uint32_t (*rows_)[kThreads];
};

}  // namespace kernels::fastkdf
