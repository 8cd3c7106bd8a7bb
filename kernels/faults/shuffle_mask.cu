// Only threads with an element come here, and the shuffle's mask names the whole warp.
// expect: 62=none 70=barrier
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  __device__ static uint32_t warp_offset(const uint32_t* totals) {
    return read_lane(lane_index() == 0 ? Steps::warp_offset(totals) : 0, 0);
  }
};

EXPORT_SCAN(Fault)
