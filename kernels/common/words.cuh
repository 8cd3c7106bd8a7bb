// Fixed-size vectors of words. They stay in registers as long as every index is a constant.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kernels {

template <int N, class Word = uint32_t>
struct Words {
  static constexpr int kSize = N;
  Word word[N];

  __host__ __device__ Word& operator[](int i) { return word[i]; }
  __host__ __device__ Word operator[](int i) const { return word[i]; }

  // The M words from `first` on.
  template <int M>
  __host__ __device__ Words<M, Word> slice(int first) const {
    Words<M, Word> part;
    for (int i = 0; i < M; ++i) part[i] = word[first + i];
    return part;
  }

  template <int M>
  __host__ __device__ void set_slice(int first, const Words<M, Word>& part) {
    for (int i = 0; i < M; ++i) word[first + i] = part[i];
  }

  __host__ __device__ Words& operator^=(const Words& other) {
    for (int i = 0; i < N; ++i) word[i] ^= other[i];
    return *this;
  }

  __host__ __device__ Words& operator+=(const Words& other) {
    for (int i = 0; i < N; ++i) word[i] += other[i];
    return *this;
  }

  __host__ __device__ friend Words operator^(Words a, const Words& b) { return a ^= b; }
  __host__ __device__ friend Words operator+(Words a, const Words& b) { return a += b; }
};

template <int N, int M, class Word>
__host__ __device__ Words<N + M, Word> join(const Words<N, Word>& low, const Words<M, Word>& high) {
  Words<N + M, Word> both;
  both.set_slice(0, low);
  both.set_slice(N, high);
  return both;
}

__device__ inline uint32_t low_half(uint64_t x) { return static_cast<uint32_t>(x); }
__device__ inline uint32_t high_half(uint64_t x) { return static_cast<uint32_t>(x >> 32); }
__device__ inline uint64_t join_halves(uint32_t low, uint32_t high) {
  return uint64_t{high} << 32 | low;
}

}  // namespace kernels
