// A ring of bytes in the thread's local memory.
#pragma once

#include "fastkdf.cuh"

namespace kernels::fastkdf {

class ByteRing {
 public:
  static constexpr unsigned kThreads = 128;

  __device__ explicit ByteRing(int /*ring*/) {}

  __device__ void set_word(int index, uint32_t word) {
    for (int i = 0; i < 4; ++i) bytes_[4 * index + i] = word >> (8 * i);
  }

  template <int N>
  __device__ Words<N> window(unsigned position) const {
    Words<N> words{};
#pragma unroll
    for (int i = 0; i < 4 * N; ++i) {
      words[i / 4] |= uint32_t{bytes_[(position + i) % kRingBytes]} << (8 * (i % 4));
    }
    return words;
  }

  template <int N>
  __device__ void xor_into(unsigned position, const Words<N>& words) {
#pragma unroll
    for (int i = 0; i < 4 * N; ++i) {
      bytes_[(position + i) % kRingBytes] ^= words[i / 4] >> (8 * (i % 4));
    }
  }

 private:
  uint8_t bytes_[kRingBytes];
};

}  // namespace kernels::fastkdf
