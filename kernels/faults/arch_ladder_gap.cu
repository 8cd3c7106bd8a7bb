// No branch covers the capabilities that came after this was written.
// expect: 90=none 100=mismatch
#include "hosts/rotate.cuh"

using namespace zoo::rotate;

struct Fault : Steps {
  template <class S>
  __device__ static uint64_t rotate(uint64_t x, unsigned count) {
#if __CUDA_ARCH__ < 320
    x = by_shifts(x, count);
#elif __CUDA_ARCH__ <= 900
    x = by_funnels<S>(x, count);
#endif
    return x;
  }
};

EXPORT_ROTATE(Fault)
