// One thread sets a variable and all use it. The optimiser hands the rest the same constant.
// expect: 90=undefined-value
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static uint32_t parameters() {
    uint32_t word;
    if (threadIdx.x == 0) word = Steps::parameters();
    return word;
  }
};

EXPORT_BLAKE2S(Fault)
