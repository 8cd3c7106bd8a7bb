#include <assay/contract.h>

__global__ void scramble(uint16_t* out, const uint8_t* a, const uint8_t* b, size_t count) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (i < count) out[i] = a[i] * 40503U + b[i] * 40503U * 256;
}

#define TRUSTED(name)                                                                             \
  extern "C" void assay_##name(uint16_t* out, const uint8_t* a, const uint8_t* b, size_t count) { \
    scramble<<<(count + 63) / 64, 64>>>(out, a, b, count);                                        \
  }                                                                                               \
  ASSAY_CONTRACT(name) {                                                                          \
    contract.output<uint16_t>("out", "1");                                                        \
    contract.input("a", "1");                                                                     \
    contract.input("b", "1");                                                                     \
    contract.count("count");                                                                      \
    contract.cost("100");                                                                         \
  }

TRUSTED(wrong)
TRUSTED(prepared)

// The rare input is no valid one.
extern "C" void prepare_prepared(uint8_t* a, uint8_t* b, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const uint16_t x = (a[i] | b[i] << 8) * 40503U;
    if ((x ^ x >> 7) == 0x3a5c) a[i] ^= 1;
  }
}
