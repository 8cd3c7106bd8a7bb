// The asm does not say that it reads memory, so the compiler lifts it out of the loop, above the
// stores and syncs that it should follow.
// expect: 90=lockstep
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  __device__ static uint32_t read(const volatile uint32_t* word) {
    uint32_t value;
    asm("ld.u32 %0, [%1];" : "=r"(value) : "l"(word));
    return value;
  }
};

EXPORT_SCAN(Fault)
