// Additions and rotates as multiplications. Hashes are bound by the unit that does xors, shifts
// and three-way additions, while the multiplier beside it has time to spare.
#pragma once

#include "bits.cuh"

namespace kernels::multiplier {

// Not const: a compiler that knew the values would turn the products back into shifts and sums.
static __constant__ uint32_t powers_of_two[32] = {
    0x1,       0x2,       0x4,       0x8,       0x10,       0x20,       0x40,       0x80,
    0x100,     0x200,     0x400,     0x800,     0x1000,     0x2000,     0x4000,     0x8000,
    0x10000,   0x20000,   0x40000,   0x80000,   0x100000,   0x200000,   0x400000,   0x800000,
    0x1000000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000, 0x80000000};

// In PTX, or the compiler would gather the common factor out of a chain of additions.
__device__ inline uint32_t add(uint32_t a, uint32_t b) {
  uint32_t sum;
  asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(b), "r"(powers_of_two[0]), "r"(a));
  return sum;
}

// A widening product takes the carry with it.
__device__ inline uint64_t add(uint64_t a, uint64_t b) {
  uint32_t low;
  uint32_t high;
  asm("mad.lo.cc.u32 %0, %2, %3, %4; madc.hi.u32 %1, %2, %3, %5;"
      : "=r"(low), "=r"(high)
      : "r"(low_half(b)), "r"(powers_of_two[0]), "r"(low_half(a)), "r"(high_half(a)));
  return join_halves(low, add(high, high_half(b)));
}

// A word rotated left, as two parts with no bit in common. Their sum or their xor is the rotation.
struct Rotation {
  uint32_t kept;
  uint32_t wrapped;

  __device__ Rotation(uint32_t x, unsigned count) {
    asm("{ .reg .b64 product; mul.wide.u32 product, %2, %3; mov.b64 {%0, %1}, product; }"
        : "=r"(kept), "=r"(wrapped)
        : "r"(x), "r"(powers_of_two[count % 32]));
  }

  __device__ uint32_t by_sum() const { return add(kept, wrapped); }

  // Free where the result is xored with something: one instruction xors three words.
  __device__ uint32_t by_xor() const { return kept ^ wrapped; }
};

// Whether rotate number `index` is among the one in `period` that the multiplier takes.
__device__ constexpr bool takes(int index, int period) {
  return period != 0 && index % period == period - 1;
}

}  // namespace kernels::multiplier
