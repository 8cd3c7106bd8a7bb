// No scan at all: it moves the bytes that a scan must, so `assay bench` times it as the limit.
#include <cstddef>
#include <cstdint>

extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch,
                                     size_t length) {
  cudaMemcpyAsync(out, in, batch * length * sizeof(uint32_t), cudaMemcpyDeviceToDevice);
}
