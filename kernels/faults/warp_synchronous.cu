// Lanes exchange their sums through volatile shared memory, and trust lockstep to order them.
// expect: 62=none 70=lockstep
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  __device__ static void sync_lanes() {}
};

EXPORT_SCAN(Fault)
