// Lane exchange. An item is a group's values, then the lane from which each member reads.
#include "../common/lanes.cuh"
#include "map.cuh"

using namespace kernels;

template <unsigned Width>
__global__ void exchange_lanes(uint32_t* out, const uint32_t* in, size_t count) {
  const size_t item = thread_index() / Width;
  const uint32_t* value = in + min(item, count - 1) * 2 * Width + threadIdx.x % Width;
  const uint32_t received = read_lane<Width>(value[0], value[Width]);
  if (item < count) out[thread_index()] = received;
}

template <unsigned Width>
void exchange(uint8_t* out, const uint8_t* in, size_t count) {
  exchange_lanes<Width><<<grid_for(count * Width), kDefaultThreads>>>(
      reinterpret_cast<uint32_t*>(out), reinterpret_cast<const uint32_t*>(in), count);
  check_launch();
}

EXPORT_PRIMITIVE(lane_exchange, exchange<kWarpSize>)
EXPORT_PRIMITIVE(lane_exchange4, exchange<kQuadSize>)
