// The path for GPUs with no funnel shift has the mask of a 32-bit rotate.
// expect: 30=mismatch 32=none
#include "hosts/rotate.cuh"

using namespace zoo::rotate;

struct Fault : Steps {
  __device__ static uint64_t by_shifts(uint64_t x, unsigned count) {
    return x >> (count & 63) | x << (-count & 31);
  }
};

EXPORT_ROTATE(Fault)
