// One thread an array.
#include <cstdint>

#include "../common/grid.cuh"

using namespace kernels;

__global__ void scan_arrays(uint32_t* out, const uint32_t* in, size_t batch, size_t length) {
  const size_t array = thread_index();
  if (array >= batch) return;
  uint32_t sum = 0;
  for (size_t i = array * length; i < (array + 1) * length; ++i) {
    out[i] = sum;
    sum += in[i];
  }
}

extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch,
                                     size_t length) {
  scan_arrays<<<grid_for(batch), kDefaultThreads>>>(out, in, batch, length);
  check_launch();
}
