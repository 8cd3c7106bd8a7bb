// SHA-256 (FIPS 180-4) and HMAC (RFC 2104) for messages of whole big-endian words.
#pragma once

#include "../common/bits.cuh"

namespace kernels::sha256 {

using State = Words<8>;
using Block = Words<16>;

static __constant__ const uint32_t kRoundConstants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

__device__ inline State initial_state() {
  return {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
}

__device__ inline uint32_t big_sigma(uint32_t x, unsigned a, unsigned b, unsigned c) {
  return rotate_right(x, a) ^ rotate_right(x, b) ^ rotate_right(x, c);
}

__device__ inline uint32_t small_sigma(uint32_t x, unsigned a, unsigned b, unsigned shift) {
  return rotate_right(x, a) ^ rotate_right(x, b) ^ x >> shift;
}

// A real call: a proof of work makes 24 compressions, beside 4,096 Salsa cores.
__device__ __noinline__ inline State compress(State start, Block w) {
  State s = start;
#pragma unroll 1
  for (const uint32_t k : kRoundConstants) {
    const uint32_t choice = (s[4] & s[5]) ^ (~s[4] & s[6]);
    const uint32_t majority = (s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2]);
    const uint32_t t1 = s[7] + big_sigma(s[4], 6, 11, 25) + choice + k + w[0];
    const uint32_t t2 = big_sigma(s[0], 2, 13, 22) + majority;
    s = {t1 + t2, s[0], s[1], s[2], s[3] + t1, s[4], s[5], s[6]};
    const uint32_t next =
        w[0] + small_sigma(w[1], 7, 18, 3) + w[9] + small_sigma(w[14], 17, 19, 10);
    w = join(w.slice<15>(1), Words<1>{next});
  }
  return start + s;
}

// Absorbs the rest of a message of which `state` has seen `BlocksBefore` blocks, and pads it.
template <int BlocksBefore, int N>
__device__ State finish(const State& state, const Words<N>& rest) {
  if constexpr (N > Block::kSize) {
    return finish<BlocksBefore + 1>(compress(state, rest.template slice<16>(0)),
                                    rest.template slice<N - 16>(16));
  } else {
    static_assert(N <= 13, "the padding must fit the same block");
    Block last = join(rest, Words<16 - N>{0x80000000});
    last[15] = 32 * (16 * BlocksBefore + N);
    return compress(state, last);
  }
}

class Hmac {
 public:
  // A key longer than a block is hashed first.
  template <int N>
  __device__ explicit Hmac(const Words<N>& long_key) {
    static_assert(N > Block::kSize, "shorter keys are used as they are");
    const Block key = join(finish<0>(initial_state(), long_key), Words<8>{});
    inner_ = absorb_key(key, 0x36363636);
    outer_ = absorb_key(key, 0x5c5c5c5c);
  }

  template <int N>
  __device__ State operator()(const Words<N>& message) const {
    return finish<1>(outer_, finish<1>(inner_, message));
  }

 private:
  __device__ static State absorb_key(Block key, uint32_t pad) {
    for (uint32_t& word : key.word) word ^= pad;
    return compress(initial_state(), key);
  }

  State inner_;
  State outer_;
};

}  // namespace kernels::sha256
