#pragma once

#include <string_view>

namespace assay::e2e {

// A scan that is quick to build and to run, and is wrong at capability 30 alone.
inline constexpr std::string_view kScanWrongAt30 = R"(// assay: --only batch=1 --only length=1..300
__global__ void scan(unsigned* out, const unsigned* in, size_t length) {
  unsigned sum = 0;
#if __CUDA_ARCH__ == 300
  sum = 1;
#endif
  for (size_t i = 0; i < length; sum += in[i++]) out[i] = sum;
}
extern "C" void assay_exclusive_scan(unsigned* out, const unsigned* in, size_t, size_t length) {
  scan<<<1, 1>>>(out, in, length);
}
)";

}  // namespace assay::e2e
