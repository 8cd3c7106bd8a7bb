// Sums across a warp, by lane exchange.
#pragma once

#include "../common/lanes.cuh"

namespace kernels::scan {

// The sum of the values of this lane and of up to `reach` lanes before it. A reach marks where an
// array starts: it may grow by at most one from a lane to the next.
__device__ inline uint32_t inclusive_sum(uint32_t value, unsigned reach = kWarpSize) {
  reach = min(reach, lane_index());
#pragma unroll
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    const uint32_t earlier = read_lane(value, lane_index() - distance);
    if (distance <= reach) value += earlier;
  }
  return value;
}

__device__ inline uint32_t from_last_lane(uint32_t value) {
  return read_lane(value, kWarpSize - 1);
}

}  // namespace kernels::scan
