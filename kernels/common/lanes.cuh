// Exchange between the lanes of a warp, for all three generations. Blocks are one-dimensional and
// made of whole warps, and all 32 lanes must make each call together.
#pragma once

#include "words.cuh"

namespace kernels {

constexpr unsigned kWarpSize = 32;
constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline unsigned lane_index() { return threadIdx.x % kWarpSize; }
__device__ inline unsigned warp_in_block() { return threadIdx.x / kWarpSize; }

// Orders the memory accesses of a warp's lanes.
__device__ inline void sync_warp() {
#if __CUDA_ARCH__ >= 700
  __syncwarp();
#else
  asm volatile("" ::: "memory");  // The warp is in lockstep: only the compiler could reorder.
#endif
}

// The `value` of lane `source` modulo Width, counted within the caller's group of Width lanes.
template <unsigned Width = kWarpSize>
__device__ uint32_t read_lane(uint32_t value, unsigned source) {
  static_assert(kWarpSize % Width == 0, "groups must tile the warp");
#if __CUDA_ARCH__ >= 700
  return __shfl_sync(kAllLanes, value, static_cast<int>(source), Width);
#elif __CUDA_ARCH__ >= 300
  // What __shfl compiles to. The intrinsic itself draws a deprecation warning.
  asm volatile("shfl.idx.b32 %0, %0, %1, %2;"
               : "+r"(value)
               : "r"(source), "n"((kWarpSize - Width) << 8 | (kWarpSize - 1)));
  return value;
#else
  constexpr unsigned kMostThreads = 1024;
  __shared__ volatile uint32_t offered[kMostThreads];
  offered[threadIdx.x] = value;
  return offered[threadIdx.x / Width * Width + source % Width];
#endif
}

template <unsigned Width = kWarpSize>
__device__ uint64_t read_lane(uint64_t value, unsigned source) {
  const uint32_t low = read_lane<Width>(low_half(value), source);
  return join_halves(low, read_lane<Width>(high_half(value), source));
}

// Bit i is lane i's `condition`.
__device__ inline uint32_t ballot(bool condition) {
#if __CUDA_ARCH__ >= 700
  return __ballot_sync(kAllLanes, condition ? 1 : 0);
#else
  uint32_t lanes = condition ? 1 : 0;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.ballot.b32 %0, p; }" : "+r"(lanes));
  return lanes;
#endif
}

// A quad is four neighbouring lanes that hold one 4 x 4 state, a column each.
constexpr unsigned kQuadSize = 4;

__device__ inline unsigned lane_in_quad() { return threadIdx.x % kQuadSize; }

// The `value` of the lane that is `distance` places further round the quad.
template <class Word>
__device__ Word read_quad_neighbour(Word value, int distance) {
  return read_lane<kQuadSize>(value, (threadIdx.x + distance) % kQuadSize);
}

// Direction 1 turns a quad's columns into diagonals, and -1 turns them back.
template <class Word>
__device__ void skew_quad(Words<4, Word>& column, int direction) {
#pragma unroll
  for (int row = 1; row < 4; ++row) column[row] = read_quad_neighbour(column[row], row * direction);
}

}  // namespace kernels
