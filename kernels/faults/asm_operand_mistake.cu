// The template names the low word twice, which is right only while the two halves are equal.
// expect: 30=none 32=mismatch
#include "hosts/rotate.cuh"

using namespace zoo::rotate;

struct Fault : Steps {
  __device__ static uint32_t funnel(uint32_t low, uint32_t high, unsigned count) {
    uint32_t word;
    asm("shf.r.wrap.b32 %0, %1, %1, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(count));
    return word;
  }
};

EXPORT_ROTATE(Fault)
