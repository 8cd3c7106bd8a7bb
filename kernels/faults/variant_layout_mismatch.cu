// From 8.0 the kernel pads its rows of shared memory, and the host still allocates plain ones.
// expect: 75=none 80=out-of-bounds
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
#if __CUDA_ARCH__ >= 800
  __device__ static unsigned row_words() { return kRowWords + 1; }
#endif
};

EXPORT_SCAN(Fault)
