// In a partial tile, the threads with no element skip the barrier.
// expect: 62=barrier 70=barrier
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  __device__ static void publish_totals(bool has_work) {
    if (has_work) __syncthreads();
  }
};

EXPORT_SCAN(Fault)
