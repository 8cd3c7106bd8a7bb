// Funnel shifts, rotates and byte swaps. Every count is taken modulo the width of the word.
#pragma once

#include "words.cuh"

namespace kernels {

// The low word of high:low shifted right.
__device__ inline uint32_t funnel_right(uint32_t low, uint32_t high, unsigned count) {
#if __CUDA_ARCH__ >= 320
  return __funnelshift_r(low, high, count);
#else
  // Two steps, because a single shift by 32 is undefined.
  return low >> (count % 32) | high << 1 << (31 - count % 32);
#endif
}

// The high word of high:low shifted left.
__device__ inline uint32_t funnel_left(uint32_t low, uint32_t high, unsigned count) {
#if __CUDA_ARCH__ >= 320
  return __funnelshift_l(low, high, count);
#else
  return high << (count % 32) | low >> 1 >> (31 - count % 32);
#endif
}

__device__ inline uint32_t rotate_right(uint32_t x, unsigned count) {
#if __CUDA_ARCH__ >= 320
  return funnel_right(x, x, count);
#else
  return x >> (count % 32) | x << (-count % 32);
#endif
}

__device__ inline uint32_t rotate_left(uint32_t x, unsigned count) {
#if __CUDA_ARCH__ >= 320
  return funnel_left(x, x, count);
#else
  return rotate_right(x, -count);
#endif
}

__device__ inline uint64_t rotate_right(uint64_t x, unsigned count) {
#if __CUDA_ARCH__ >= 320
  const bool exchange = (count & 32) != 0;
  const uint32_t low = exchange ? high_half(x) : low_half(x);
  const uint32_t high = exchange ? low_half(x) : high_half(x);
  if (count % 32 == 0) return join_halves(low, high);
  return join_halves(funnel_right(low, high, count), funnel_right(high, low, count));
#else
  return x >> (count % 64) | x << (-count % 64);
#endif
}

__device__ inline uint64_t rotate_left(uint64_t x, unsigned count) {
  return rotate_right(x, -count);
}

// For ciphers that let a variant choose how they rotate.
struct PlainRotates {
  template <class Word>
  __device__ static Word right(Word x, unsigned count) {
    return rotate_right(x, count);
  }

  __device__ static uint32_t left(uint32_t x, unsigned count) { return rotate_left(x, count); }
};

__device__ inline uint32_t swap_bytes(uint32_t x) { return __byte_perm(x, 0, 0x0123); }

__device__ inline uint64_t swap_bytes(uint64_t x) {
  return join_halves(swap_bytes(high_half(x)), swap_bytes(low_half(x)));
}

template <int N>
__device__ Words<N> swap_bytes(Words<N> x) {
  for (uint32_t& word : x.word) word = swap_bytes(word);
  return x;
}

}  // namespace kernels
