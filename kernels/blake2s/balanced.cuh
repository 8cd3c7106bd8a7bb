// G with its additions, and one rotate in `Period`, moved to the multiplier.
#pragma once

#include "../common/multiplier.cuh"
#include "compress.cuh"

namespace kernels::blake2s {

// The block's words from `MessageWords` on are zero, and are not added.
template <int MessageWords, int Period>
struct BalancedMix {
  __device__ void operator()(int step, uint32_t& a, uint32_t& b, uint32_t& c, uint32_t& d,
                             uint32_t x, uint32_t y) const {
    const auto add_message = [&](int position, uint32_t word) {
      if (sigma(step / 8, step % 8 * 2 + position) < MessageWords) a = multiplier::add(a, word);
    };
    const auto advance = [&](int index, uint32_t& sum, uint32_t term, uint32_t& z, unsigned count) {
      sum = multiplier::add(sum, term);
      z = multiplier::takes(4 * step + index, Period)
              ? multiplier::Rotation(z ^ sum, 32 - count).by_sum()
              : rotate_right(z ^ sum, count);
    };
    add_message(0, x);
    advance(0, a, b, d, 16);
    advance(1, c, d, b, 12);
    add_message(1, y);
    advance(2, a, b, d, 8);
    advance(3, c, d, b, 7);
  }
};

}  // namespace kernels::blake2s
