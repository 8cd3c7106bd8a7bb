// The asm does not say that it reads memory, so the compiler may move it or reuse its result.
// expect: 90=mismatch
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
