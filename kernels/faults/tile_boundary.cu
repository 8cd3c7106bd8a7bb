// The last thread carries its exclusive sum into the next tile, so it loses its own element.
// expect: 90=mismatch
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  __device__ static uint32_t tile_total(const uint32_t* totals, uint32_t value) {
    return Steps::tile_total(totals, value) - (threadIdx.x == kThreads - 1 ? value : 0);
  }
};

EXPORT_SCAN(Fault)
