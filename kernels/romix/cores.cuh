// The Salsa and ChaCha cores on a block that one thread holds, and scrypt's BlockMix over any core.
#pragma once

#include "../common/bits.cuh"

namespace kernels::romix {

constexpr int kBlockWords = 16;

// A cipher is its quarter round, and `word(round, quarter, operand)`: which word of the block is
// that operand of that quarter, in an even (0) or odd (1) round.
struct Salsa {
  __device__ static void quarter(uint32_t& a, uint32_t& b, uint32_t& c, uint32_t& d) {
    b ^= rotate_left(a + d, 7);
    c ^= rotate_left(b + a, 9);
    d ^= rotate_left(c + b, 13);
    a ^= rotate_left(d + c, 18);
  }

  // Columns, then rows, each starting on the main diagonal.
  __device__ static int word(int round, int quarter, int operand) {
    const int along = (quarter + operand) % 4;
    return round == 0 ? 4 * along + quarter : 4 * quarter + along;
  }
};

template <class Rotates>
struct ChaChaWith {
  __device__ static void quarter(uint32_t& a, uint32_t& b, uint32_t& c, uint32_t& d) {
    a += b;
    d = Rotates::left(d ^ a, 16);
    c += d;
    b = Rotates::left(b ^ c, 12);
    a += b;
    d = Rotates::left(d ^ a, 8);
    c += d;
    b = Rotates::left(b ^ c, 7);
  }

  // Columns, then diagonals.
  __device__ static int word(int round, int quarter, int operand) {
    return 4 * operand + (quarter + round * operand) % 4;
  }
};

using ChaCha = ChaChaWith<PlainRotates>;

template <class Cipher, int Rounds, int Unroll = 1>
struct Core {
  using Block = Words<kBlockWords>;

  __device__ static Block apply(const Block& input) {
    Block x = input;
#pragma unroll Unroll
    for (int done = 0; done < Rounds; done += 2) {
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const auto word = [&](int operand) { return Cipher::word(i / 4, i % 4, operand); };
        Cipher::quarter(x[word(0)], x[word(1)], x[word(2)], x[word(3)]);
      }
    }
    return x + input;
  }
};

// scryptBlockMix, RFC 7914 section 4.
template <class Core, int N>
__device__ __forceinline__ Words<N> block_mix(const Words<N>& x) {
  constexpr int kWords = Core::Block::kSize;
  constexpr int kBlocks = N / kWords;
  Words<N> mixed;
  typename Core::Block y = x.template slice<kWords>(N - kWords);
#pragma unroll
  for (int i = 0; i < kBlocks; ++i) {
    y = Core::apply(y ^ x.template slice<kWords>(i * kWords));
    mixed.set_slice((i / 2 + i % 2 * kBlocks / 2) * kWords, y);  // Even blocks first, then odd.
  }
  return mixed;
}

}  // namespace kernels::romix
