// Loads and stores of global memory.
#pragma once

#include "words.cuh"

namespace kernels {

// Goes through the read-only cache where there is one, so nothing may write the address during
// this launch.
template <class T>
__device__ T load_read_only(const T* address) {
#if __CUDA_ARCH__ >= 320
  return __ldg(address);
#else
  return *address;
#endif
}

// The two ways to read a piece, which is 16 aligned bytes: the widest access that every GPU has.
struct PlainReads {
  __device__ uint4 operator()(const uint4* piece) const { return *piece; }
};

struct ReadOnlyReads {
  __device__ uint4 operator()(const uint4* piece) const { return load_read_only(piece); }
};

// `address` is aligned to 16 bytes.
template <int N, class Reads = PlainReads>
__device__ Words<N> load_words(const void* address, Reads read = {}) {
  static_assert(N % 4 == 0, "whole pieces only");
  Words<N> x;
#pragma unroll
  for (int i = 0; i < N / 4; ++i) {
    const uint4 piece = read(static_cast<const uint4*>(address) + i);
    x.set_slice(4 * i, Words<4>{piece.x, piece.y, piece.z, piece.w});
  }
  return x;
}

// `address` is aligned to 16 bytes.
template <int N>
__device__ void store_words(void* address, const Words<N>& x) {
  static_assert(N % 4 == 0, "whole pieces only");
#pragma unroll
  for (int i = 0; i < N; i += 4) {
    static_cast<uint4*>(address)[i / 4] = make_uint4(x[i], x[i + 1], x[i + 2], x[i + 3]);
  }
}

// A little-endian integer at any read-only address. It touches only its own bytes, and is
// zero-extended if `Result` is wider.
template <class Result, int Bytes = sizeof(Result)>
__device__ Result load_unaligned(const uint8_t* address) {
  Result value = 0;
#pragma unroll
  for (int i = 0; i < Bytes; ++i) value |= Result{load_read_only(address + i)} << (8 * i);
  return value;
}

// Up to 4 * N read-only bytes at any address, padded with zeros.
template <int N>
__device__ Words<N> load_padded(const uint8_t* address, size_t length) {
  Words<N> x{};
  const int present = length < 4 * N ? static_cast<int>(length) : 4 * N;
#pragma unroll 1
  for (int i = 0; i < present; ++i) {
    x[i / 4] |= uint32_t{load_read_only(address + i)} << (8 * (i % 4));
  }
  return x;
}

// The first `length` bytes of `x`, to any address.
template <int N>
__device__ void store_bytes(uint8_t* address, const Words<N>& x, unsigned length) {
#pragma unroll 1
  for (int i = 0; i < static_cast<int>(length); ++i) address[i] = x[i / 4] >> (8 * (i % 4));
}

}  // namespace kernels
