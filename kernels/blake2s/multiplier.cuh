// G with part of its work on the multiplier. The compiler moves two-way additions there by itself,
// but not three-way ones, nor rotates.
#pragma once

#include "../common/multiplier.cuh"
#include "compress.cuh"

namespace kernels::blake2s {

// Not const: a compiler that knew the value would turn the products back into sums.
static __constant__ uint32_t opaque_one = 1;

// The block's words from `MessageWords` on are zero, and are not added. The fewer they are, the
// more room there is for rotates: `Rotates` of each four.
template <int MessageWords, int Rotates>
struct OnMultiplier {
  __device__ static uint32_t add_word(uint32_t a, const Block& m, int word) {
    // In PTX, or the compiler would gather the common factor out of a chain of additions.
    if (word < MessageWords) {
      asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(a) : "r"(m[word]), "r"(opaque_one));
    }
    return a;
  }

  // The first four steps are left alone, since much of them is the same for all threads.
  __device__ static uint32_t rotate_16(uint32_t x, int step) {
    return step >= 4 && step % 4 < Rotates ? MultiplierRotates::right(x, 16) : rotate_right(x, 16);
  }
};

}  // namespace kernels::blake2s
