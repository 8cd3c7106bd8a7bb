#include "blake2s.h"

#include <algorithm>
#include <bit>

#include "blake2_schedule.h"
#include "require.h"

namespace assay::reference {
namespace blake2s_parts {
namespace {

using Chain = std::array<std::uint32_t, 8>;
using Words = std::array<std::uint32_t, 16>;

constexpr std::size_t kBlockBytes = 64;

constexpr Chain IV = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                      0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

// Section 3.1.
[[gnu::always_inline]] inline void G(Words& v, int a, int b, int c, int d, std::uint32_t x,
                                     std::uint32_t y) {
  v[a] = v[a] + x + v[b];
  v[d] = std::rotr(v[d] ^ v[a], 16);
  v[c] = v[c] + v[d];
  v[b] = std::rotr(v[b] ^ v[c], 12);
  v[a] = v[a] + y + v[b];
  v[d] = std::rotr(v[d] ^ v[a], 8);
  v[c] = v[c] + v[d];
  v[b] = std::rotr(v[b] ^ v[c], 7);
}

// Section 3.2. `t` counts the bytes so far, and `f` marks the final block.
Chain F(const Chain& h, const Words& m, std::uint64_t t, bool f, Trace* trace) {
  return with_round_reports(trace, [&](auto report) {
    Words v = {h[0],  h[1],  h[2],  h[3],  h[4],  h[5],  h[6],  h[7],
               IV[0], IV[1], IV[2], IV[3], IV[4], IV[5], IV[6], IV[7]};
    v[12] ^= std::uint32_t(t);
    v[13] ^= std::uint32_t(t >> 32);
    if (f) v[14] = ~v[14];
#pragma GCC unroll 10
    for (unsigned i = 0; i < 10; ++i) {
      const auto& s = SIGMA[i];
      G(v, 0, 4, 8, 12, m[s[0]], m[s[1]]);
      G(v, 1, 5, 9, 13, m[s[2]], m[s[3]]);
      G(v, 2, 6, 10, 14, m[s[4]], m[s[5]]);
      G(v, 3, 7, 11, 15, m[s[6]], m[s[7]]);
      G(v, 0, 5, 10, 15, m[s[8]], m[s[9]]);
      G(v, 1, 6, 11, 12, m[s[10]], m[s[11]]);
      G(v, 2, 7, 8, 13, m[s[12]], m[s[13]]);
      G(v, 3, 4, 9, 14, m[s[14]], m[s[15]]);
      report(i + 1, v);
    }
    Chain next;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) next[i] = h[i] ^ v[i] ^ v[i + 8];
    return next;
  });
}

Words padded_block(ByteView bytes) {
  std::array<std::uint8_t, kBlockBytes> block{};
  std::ranges::copy(bytes, block.begin());
  return load_array<std::uint32_t, 16>(block.data());
}

// The IV, xored with the parameter block.
Chain initial_chain(const Blake2sParameters& p) {
  require_range("key_length", p.key.size(), 0, 32);
  require_range("out_length", p.out_length, 1, 32);
  require_range("salt_length", p.salt.size(), 0, 8);
  require_range("personal_length", p.personal.size(), 0, 8);
  Chain h = IV;
  h[0] ^= 0x01010000 ^ std::uint32_t(p.key.size() << 8 ^ p.out_length);
  const auto mix_in = [&](std::size_t word, ByteView bytes) {
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      h[word + i / 4] ^= std::uint32_t{bytes[i]} << 8 * (i % 4);
    }
  };
  mix_in(4, p.salt);
  mix_in(6, p.personal);
  return h;
}

}  // namespace
}  // namespace blake2s_parts

// Section 3.3.
Bytes blake2s(ByteView message, const Blake2sParameters& parameters, Trace* trace) {
  using namespace blake2s_parts;
  trace = for_rounds(trace);
  Chain h = initial_chain(parameters);
  std::uint64_t t = 0;
  std::uint64_t blocks = 0;
  const auto absorb = [&](ByteView block, std::size_t counted, bool final) {
    const Trace::Scope scope(trace, "block", ++blocks);
    h = F(h, padded_block(block), t += counted, final, trace);
    if (trace != nullptr) trace->state("chaining value", h);
  };

  if (!parameters.key.empty()) absorb(parameters.key, kBlockBytes, message.empty());
  for (; message.size() > kBlockBytes; message = message.subspan(kBlockBytes)) {
    absorb(message.first(kBlockBytes), kBlockBytes, false);
  }
  if (!message.empty() || blocks == 0) absorb(message, message.size(), true);

  Bytes digest = to_bytes(h);
  digest.resize(parameters.out_length);
  return digest;
}

}  // namespace assay::reference
