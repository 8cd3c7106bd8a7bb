#include "blake2b.h"

#include <algorithm>
#include <bit>

#include "blake2_schedule.h"
#include "require.h"

namespace assay::reference {
namespace blake2b_parts {
namespace {

using Chain = std::array<std::uint64_t, 8>;
using Words = std::array<std::uint64_t, 16>;

constexpr std::size_t kBlockBytes = 128;

constexpr Chain IV = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                      0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                      0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

// Section 3.1.
[[gnu::always_inline]] inline void G(std::uint64_t& a, std::uint64_t& b, std::uint64_t& c,
                                     std::uint64_t& d, std::uint64_t x, std::uint64_t y) {
  a = a + b + x;
  d = std::rotr(d ^ a, 32);
  c = c + d;
  b = std::rotr(b ^ c, 24);
  a = a + b + y;
  d = std::rotr(d ^ a, 16);
  c = c + d;
  b = std::rotr(b ^ c, 63);
}

// Section 3.2. `t` counts the bytes so far, and `f` marks the final block.
Chain F(Chain h, ByteView bytes, std::uint64_t t, bool f) {
  std::array<std::uint8_t, kBlockBytes> block{};
  std::ranges::copy(bytes, block.begin());
  const Words m = load_array<std::uint64_t, 16>(block.data());
  Words v;
  for (int i = 0; i < 8; ++i) {
    v[i] = h[i];
    v[i + 8] = IV[i];
  }
  v[12] ^= t;
  if (f) v[14] = ~v[14];
#pragma GCC unroll 12
  for (unsigned round = 0; round < 12; ++round) {
    const auto& s = SIGMA[round % 10];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i)
      G(v[i], v[4 + i], v[8 + i], v[12 + i], m[s[2 * i]], m[s[2 * i + 1]]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      G(v[i], v[4 + (i + 1) % 4], v[8 + (i + 2) % 4], v[12 + (i + 3) % 4], m[s[8 + 2 * i]],
        m[s[9 + 2 * i]]);
    }
  }
  for (int i = 0; i < 8; ++i) h[i] ^= v[i] ^ v[i + 8];
  return h;
}

}  // namespace
}  // namespace blake2b_parts

// Section 3.3. A key counts as a whole first block.
Bytes blake2b(ByteView message, ByteView key, std::size_t out_length) {
  using namespace blake2b_parts;
  require_range("key_length", key.size(), 0, 64);
  require_range("out_length", out_length, 1, 64);
  Chain h = IV;
  h[0] ^= 0x01010000 ^ key.size() << 8 ^ out_length;
  std::uint64_t t = 0;
  if (!key.empty()) h = F(h, key, t = kBlockBytes, message.empty());
  for (bool is_final = !key.empty() && message.empty(); !is_final;) {
    is_final = message.size() <= kBlockBytes;
    const ByteView block = is_final ? message : message.first(kBlockBytes);
    h = F(h, block, t += block.size(), is_final);
    message = message.subspan(block.size());
  }
  Bytes digest = to_bytes(h);
  digest.resize(out_length);
  return digest;
}

}  // namespace assay::reference
