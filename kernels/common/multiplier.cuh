// Rotates on the multiplier. Hashes are bound by the unit that does xors and shifts, and the
// multiplier beside it has time to spare. One rotate takes two of its instructions.
#pragma once

#include "bits.cuh"

namespace kernels {

// As funnel_right. For a count of 16 or 24, a dot product picks the top half or byte out of `low`.
// Products that give 64 bits would serve any count, but are slower than the shift.
__device__ inline uint32_t funnel_right_on_multiplier(uint32_t low, uint32_t high, unsigned count) {
#if __CUDA_ARCH__ >= 700
  if (count == 16) return __dp2a_lo(low, 0x0100U, high << 16);
  if (count == 24) return __dp4a(low, 0x01000000U, high << 8);
#endif
  return funnel_right(low, high, count);
}

struct MultiplierRotates {
  __device__ static uint32_t right(uint32_t x, unsigned count) {
    return funnel_right_on_multiplier(x, x, count);
  }

  __device__ static uint32_t left(uint32_t x, unsigned count) { return right(x, 32 - count); }
};

}  // namespace kernels
