// The funnel shift came with 3.2, and the branch that uses it starts at 3.0.
// expect: 20=none 30=build 32=none
#include "hosts/rotate.cuh"

using namespace zoo::rotate;

struct Fault : Steps {
  template <class S>
  __device__ static uint64_t rotate(uint64_t x, unsigned count) {
#if __CUDA_ARCH__ >= 300
    return by_funnels<S>(x, count);
#else
    return by_shifts(x, count);
#endif
  }
};

EXPORT_ROTATE(Fault)
