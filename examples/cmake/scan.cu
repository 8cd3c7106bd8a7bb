#include <cstdint>

#include "my_launch.h"

__global__ void scan_each(uint32_t* out, const uint32_t* in, size_t batch, size_t length) {
  const size_t array = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  uint32_t sum = FIRST_SUM;
  for (size_t i = 0; array < batch && i < length; ++i) {
    out[array * length + i] = sum;
    sum += in[array * length + i];
  }
}

extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch,
                                     size_t length) {
  scan_each<<<blocks_for(batch), kThreads>>>(out, in, batch, length);
}
