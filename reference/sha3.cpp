#include "sha3.h"

#include <algorithm>
#include <bit>

#include "require.h"

namespace assay::reference {
namespace sha3_parts {
namespace {

using Lanes = std::array<std::uint64_t, 25>;  // lane (x, y) is at x + 5y

// Algorithms 5 and 6.
constexpr std::array<std::uint64_t, 24> RC = [] {
  std::array<std::uint64_t, 24> constants{};
  unsigned R = 1;
  for (std::uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j, R = R << 1 ^ (R >> 7) * 0x171)
      constant |= std::uint64_t{R & 1} << ((1 << j) - 1);
  }
  return constants;
}();

// Algorithm 2.
constexpr std::array<int, 25> kOffsets = [] {
  std::array<int, 25> offsets{};
  for (int t = 0, x = 1, y = 0; t < 24; ++t) {
    offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
    x = std::exchange(y, (2 * x + 3 * y) % 5);
  }
  return offsets;
}();

// Section 3.3.
Lanes keccak_f(Lanes A) {
  for (const std::uint64_t constant : RC) {
    std::array<std::uint64_t, 5> C;
#pragma GCC unroll 5
    for (int x = 0; x < 5; ++x) C[x] = A[x] ^ A[x + 5] ^ A[x + 10] ^ A[x + 15] ^ A[x + 20];
    Lanes B;
#pragma GCC unroll 25
    for (int i = 0; i < 25; ++i) {  // theta, rho and pi
      const int x = i % 5, y = i / 5;
      const std::uint64_t D = C[(x + 4) % 5] ^ std::rotl(C[(x + 1) % 5], 1);
      B[y + 5 * ((2 * x + 3 * y) % 5)] = std::rotl(A[i] ^ D, kOffsets[i]);
    }
#pragma GCC unroll 25
    for (int i = 0; i < 25; ++i) {  // chi
      const int x = i % 5, row = i - x;
      A[i] = B[i] ^ (~B[row + (x + 1) % 5] & B[row + (x + 2) % 5]);
    }
    A[0] ^= constant;  // iota
  }
  return A;
}

// Algorithm 8. `suffix` holds the bits that tell the functions apart, and the padding's first.
Bytes sponge(ByteView message, std::size_t rate, std::uint8_t suffix, std::size_t out_length) {
  Lanes S{};
  for (bool is_last = false; !is_last;) {
    const std::size_t taken = std::min(message.size(), rate);
    std::array<std::uint8_t, sizeof S> block{};
    std::ranges::copy(message.first(taken), block.begin());
    message = message.subspan(taken);
    is_last = taken < rate;
    if (is_last) {
      block[taken] = suffix;
      block[rate - 1] |= 0x80;
    }
    for (std::size_t i = 0; i < S.size(); ++i) S[i] ^= load_le<std::uint64_t>(&block[8 * i]);
    S = keccak_f(S);
  }
  Bytes Z(out_length);
  for (std::size_t i = 0, at = 0; i < out_length; ++i, ++at) {
    if (at == rate) {
      S = keccak_f(S);
      at = 0;
    }
    Z[i] = std::uint8_t(S[at / 8] >> 8 * (at % 8));
  }
  return Z;
}

}  // namespace
}  // namespace sha3_parts

Bytes sha3(ByteView message, unsigned bits) {
  if (bits != 224 && bits != 256 && bits != 384 && bits != 512)
    reject("bits", bits, "224, 256, 384 or 512");
  return sha3_parts::sponge(message, 200 - bits / 4, 0x06, bits / 8);
}

Bytes shake(ByteView message, unsigned strength, std::size_t out_length) {
  if (strength != 128 && strength != 256) reject("strength", strength, "128 or 256");
  return sha3_parts::sponge(message, 200 - strength / 4, 0x1f, out_length);
}

}  // namespace assay::reference
