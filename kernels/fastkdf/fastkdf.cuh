// FastKDF over two rings of 256 bytes. A ring has `set_word(index, word)`, and at any byte
// position `window<N>(position)` and `xor_into(position, words)`.
#pragma once

#include "../blake2s/compress.cuh"

namespace kernels::fastkdf {

constexpr unsigned kRingBytes = 256;
constexpr int kRingWords = kRingBytes / 4;
constexpr int kIterations = 32;

// BLAKE2s of a 64-byte message under a 32-byte key. The loop keeps one copy of the rounds.
template <class Arithmetic>
__device__ inline blake2s::State prf(const Words<8>& key, const blake2s::Block& message) {
  blake2s::State h = blake2s::initial_state(sizeof key);
  blake2s::Block block = join(key, Words<8>{});
#pragma unroll 1
  for (unsigned blocks = 1; blocks <= 2; ++blocks) {
    h = blake2s::compress<Arithmetic>(h, block, blocks * blake2s::kBlockBytes, blocks == 2);
    block = message;
  }
  return h;
}

// Modulo 256. Even and odd bytes are summed apart, so that no carry reaches a neighbour.
__device__ inline unsigned sum_of_bytes(const blake2s::State& digest) {
  uint32_t pairs = 0;
  for (const uint32_t word : digest.word) pairs += (word & 0x00ff00ff) + (word >> 8 & 0x00ff00ff);
  return (pairs + (pairs >> 16)) % kRingBytes;
}

template <class Ring, class Arithmetic = blake2s::PlainArithmetic>
struct FastKdf {
  static constexpr unsigned kThreads = Ring::kThreads;

  Ring password{0};
  Ring salt{1};
  unsigned pointer = 0;

  // `password_word(i)` and `salt_word(i)` give word i of each ring.
  template <class PasswordWord, class SaltWord>
  __device__ void derive(PasswordWord password_word, SaltWord salt_word) {
#pragma unroll 1
    for (int i = 0; i < kRingWords; ++i) {
      password.set_word(i, password_word(i));
      salt.set_word(i, salt_word(i));
    }
#pragma unroll 1
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      const blake2s::State digest =
          prf<Arithmetic>(salt.template window<8>(pointer), password.template window<16>(pointer));
      pointer = sum_of_bytes(digest);
      salt.xor_into(pointer, digest);
    }
  }

  // N words of the output, from byte `position` on.
  template <int N>
  __device__ Words<N> output(unsigned position) const {
    return salt.template window<N>(pointer + position) ^ password.template window<N>(position);
  }
};

}  // namespace kernels::fastkdf
