// Shifts by 32 or more are undefined. The optimiser happens to reduce this count modulo 32 as it
// makes a rotate of the two shifts, and an unoptimised build does not.
// expect: 90=mismatch
#include "hosts/rotate.cuh"

using namespace zoo::rotate;

struct Fault : Steps {
  __device__ static uint32_t rotate_word(uint32_t x, unsigned count) {
    return x >> count | x << (32 - count);
  }

  __device__ static uint32_t funnel(uint32_t low, uint32_t high, unsigned count) {
    const uint32_t from_low = ~0U >> (count % 32);
    return (rotate_word(low, count) & from_low) | (rotate_word(high, count) & ~from_low);
  }
};

EXPORT_ROTATE(Fault)
