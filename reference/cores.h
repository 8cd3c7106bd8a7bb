#pragma once

#include <bit>

#include "require.h"
#include "trace.h"
#include "words.h"

namespace assay::reference {

// Sixteen words in their natural order. All are data: there are no constants, key or counter.
using Block = std::array<std::uint32_t, 16>;

// In a header, so that BlockMix can keep its state in registers from one core to the next.
namespace core_parts {

[[gnu::always_inline]] inline void salsa_quarter(Block& x, int a, int b, int c, int d) {
  x[b] ^= std::rotl(x[a] + x[d], 7);
  x[c] ^= std::rotl(x[b] + x[a], 9);
  x[d] ^= std::rotl(x[c] + x[b], 13);
  x[a] ^= std::rotl(x[d] + x[c], 18);
}

[[gnu::always_inline]] inline void chacha_quarter(Block& x, int a, int b, int c, int d) {
  x[a] += x[b];
  x[d] = std::rotl(x[d] ^ x[a], 16);
  x[c] += x[d];
  x[b] = std::rotl(x[b] ^ x[c], 12);
  x[a] += x[b];
  x[d] = std::rotl(x[d] ^ x[a], 8);
  x[c] += x[d];
  x[b] = std::rotl(x[b] ^ x[c], 7);
}

// The indices of a round's four quarters.
using Quarters = std::array<std::array<int, 4>, 4>;

inline constexpr Quarters kSalsaColumns = {
    {{0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11}}};
inline constexpr Quarters kSalsaRows = {
    {{0, 1, 2, 3}, {5, 6, 7, 4}, {10, 11, 8, 9}, {15, 12, 13, 14}}};
inline constexpr Quarters kChachaColumns = {
    {{0, 4, 8, 12}, {1, 5, 9, 13}, {2, 6, 10, 14}, {3, 7, 11, 15}}};
inline constexpr Quarters kChachaDiagonals = {
    {{0, 5, 10, 15}, {1, 6, 11, 12}, {2, 7, 8, 13}, {3, 4, 9, 14}}};

template <auto quarter, const Quarters& odd_round, const Quarters& even_round>
Block run_core(const Block& in, unsigned rounds, Trace* trace) {
  if (rounds == 0 || rounds % 2 != 0) reject("rounds", rounds, "a multiple of 2, at least 2");
  return with_round_reports(trace, [&](auto report) {
    Block x;
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) x[i] = in[i];
    for (unsigned done = 0; done < rounds; done += 2) {
#pragma GCC unroll 4
      for (const auto& [a, b, c, d] : odd_round) quarter(x, a, b, c, d);
      report(done + 1, x);
#pragma GCC unroll 4
      for (const auto& [a, b, c, d] : even_round) quarter(x, a, b, c, d);
      report(done + 2, x);
    }
    Block out;
#pragma GCC unroll 16
    for (int i = 0; i < 16; ++i) out[i] = x[i] + in[i];
    return out;
  });
}

}  // namespace core_parts

// Each applies `rounds` rounds, an even number, and then adds the input word by word.
inline Block salsa_core(const Block& in, unsigned rounds, Trace* trace = nullptr) {
  using namespace core_parts;
  return run_core<salsa_quarter, kSalsaColumns, kSalsaRows>(in, rounds, trace);
}

inline Block chacha_core(const Block& in, unsigned rounds, Trace* trace = nullptr) {
  using namespace core_parts;
  return run_core<chacha_quarter, kChachaColumns, kChachaDiagonals>(in, rounds, trace);
}

inline Block xor_blocks(const Block& a, const Block& b) {
  Block c;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < a.size(); ++i) c[i] = a[i] ^ b[i];
  return c;
}

std::vector<Block> to_blocks(ByteView bytes);
std::vector<std::uint32_t> words_of(std::span<const Block> blocks);

}  // namespace assay::reference
