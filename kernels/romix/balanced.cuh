// The ciphers with one rotate in `Period` moved to the multiplier, where the compiler puts their
// additions.
#pragma once

#include "../common/multiplier.cuh"
#include "cores.cuh"

namespace kernels::romix {

template <int Period>
struct BalancedSalsa : Salsa {
  __device__ static void quarter(int step, uint32_t& a, uint32_t& b, uint32_t& c, uint32_t& d) {
    const auto rotated_sum = [&](int index, uint32_t x, uint32_t y, unsigned count) {
      const uint32_t sum = x + y;
      return multiplier::takes(8 * index + step, Period) ? multiplier::Rotation(sum, count).by_xor()
                                                         : rotate_left(sum, count);
    };
    b ^= rotated_sum(0, a, d, 7);
    c ^= rotated_sum(1, b, a, 9);
    d ^= rotated_sum(2, c, b, 13);
    a ^= rotated_sum(3, d, c, 18);
  }
};

template <int Period>
struct BalancedChaCha : ChaCha {
  __device__ static void quarter(int step, uint32_t& a, uint32_t& b, uint32_t& c, uint32_t& d) {
    const auto advance = [&](int index, uint32_t& x, uint32_t y, uint32_t& z, unsigned count) {
      x += y;
      z = multiplier::takes(8 * index + step, Period) ? multiplier::Rotation(z ^ x, count).by_sum()
                                                      : rotate_left(z ^ x, count);
    };
    advance(0, a, b, d, 16);
    advance(1, c, d, b, 12);
    advance(2, a, b, d, 8);
    advance(3, c, d, b, 7);
  }
};

}  // namespace kernels::romix
