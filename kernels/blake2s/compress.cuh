// BLAKE2s's compression function, RFC 7693 section 3.
#pragma once

#include "../common/bits.cuh"

namespace kernels::blake2s {

using State = Words<8>;
using Block = Words<16>;

constexpr unsigned kBlockBytes = 64;
constexpr unsigned kDigestBytes = 32;

__device__ inline State iv() {
  return {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
}

__device__ inline State initial_state(unsigned key_length = 0, unsigned out_length = kDigestBytes) {
  State h = iv();
  h[0] ^= 0x01010000 ^ key_length << 8 ^ out_length;
  return h;
}

// The two operations that a variant may do its own way. A `step` is one of a block's 80 uses of G.
struct PlainArithmetic {
  __device__ static uint32_t add_word(uint32_t a, const Block& m, int word) { return a + m[word]; }
  __device__ static uint32_t rotate_16(uint32_t x, int /*step*/) { return rotate_right(x, 16); }
};

// Half of the mixing function G, once the message word is in `a`.
template <class Arithmetic>
__device__ inline void half_mix(uint32_t& a, uint32_t& b, uint32_t& c, uint32_t& d, int step,
                                bool second) {
  a += b;
  d = second ? rotate_right(d ^ a, 8) : Arithmetic::rotate_16(d ^ a, step);
  c += d;
  b = rotate_right(b ^ c, second ? 7 : 12);
}

// The message word that `round` uses in `position`. Each row of SIGMA reads from left to right.
__device__ constexpr int sigma(int round, int position) {
  constexpr uint64_t kRows[] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                0xa2847615fb9e3cd0};
  return static_cast<int>(kRows[round] >> (60 - 4 * position) & 15);
}

// `bytes` counts the message up to the end of this block. The rounds are unrolled because the
// message can stay in registers only if its indices are constants.
template <class Arithmetic = PlainArithmetic>
__device__ __forceinline__ State compress(const State& h, const Block& m, uint64_t bytes,
                                          bool last) {
  Words<16> v = join(h, iv());
  v[12] ^= low_half(bytes);
  v[13] ^= high_half(bytes);
  if (last) v[14] = ~v[14];
#pragma unroll
  for (int step = 0; step < 80; ++step) {
    const int round = step / 8;
    const int i = step % 8;
    const int skew = i / 4;  // Four columns, then four diagonals.
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      v[i % 4] = Arithmetic::add_word(v[i % 4], m, sigma(round, 2 * i + half));
      half_mix<Arithmetic>(v[i % 4], v[4 + (i + skew) % 4], v[8 + (i + 2 * skew) % 4],
                           v[12 + (i + 3 * skew) % 4], step, half == 1);
    }
  }
  return h ^ v.slice<8>(0) ^ v.slice<8>(8);
}

}  // namespace kernels::blake2s
