// G with its message words added on the multiplier. BLAKE2s is bound by the unit that does xors and
// rotates. The compiler moves two-way additions off that unit by itself, but not three-way ones.
#pragma once

#include "compress.cuh"

namespace kernels::blake2s {

// Not const: a compiler that knew the value would turn the products back into sums.
static __constant__ uint32_t opaque_one = 1;

// The block's words from `MessageWords` on are zero, and are not added.
template <int MessageWords>
struct AddOnMultiplier {
  __device__ uint32_t operator()(uint32_t a, const Block& m, int word) const {
    // In PTX, or the compiler would gather the common factor out of a chain of additions.
    if (word < MessageWords) {
      asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(a) : "r"(m[word]), "r"(opaque_one));
    }
    return a;
  }
};

}  // namespace kernels::blake2s
