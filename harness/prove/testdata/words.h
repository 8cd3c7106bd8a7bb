#pragma once

#include <cstdint>

constexpr uint32_t kModulus = 2013265921;

#ifdef __CUDACC__
__host__ __device__
#endif
    inline uint32_t
    mix(uint32_t a, uint32_t b) {
  const uint32_t sum = a + (b ^ b >> 7);
  return sum ^ sum << 13;
}
