// cub::DeviceScan over the whole buffer. Sums wrap, so subtracting each array's first result
// then leaves that array's own scan.
// assay: --cc 35..
#include <cub/device/device_scan.cuh>

#include "../common/grid.cuh"
#include "../common/scratch.cuh"

using namespace kernels;

__global__ void subtract_firsts(uint32_t* sums, size_t total, size_t length) {
  const size_t i = thread_index();
  if (i < total && i % length != 0) sums[i] -= sums[i - i % length];
}

__global__ void clear_firsts(uint32_t* sums, size_t batch, size_t length) {
  if (thread_index() < batch) sums[thread_index() * length] = 0;
}

extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch,
                                     size_t length) {
  static Scratch scratch;
  const size_t total = batch * length;
  size_t bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, in, out, total), "sizing CUB's scan");
  scratch.reserve(bytes);
  check(cub::DeviceScan::ExclusiveSum(scratch.as<void>(), bytes, in, out, total), "CUB's scan");
  if (batch == 1) return;
  subtract_firsts<<<grid_for(total), kDefaultThreads>>>(out, total, length);
  clear_firsts<<<grid_for(batch), kDefaultThreads>>>(out, batch, length);
  check_launch();
}
