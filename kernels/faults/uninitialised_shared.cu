// The zeros that a warp's first lanes add are never written.
// expect: 90=undefined-value
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  __device__ static void clear_row(uint32_t* /*row*/) {}
};

EXPORT_SCAN(Fault)
