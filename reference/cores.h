#pragma once

#include "trace.h"
#include "words.h"

namespace assay::reference {

// Sixteen words in their natural order. All are data: there are no constants, key or counter.
using Block = std::array<std::uint32_t, 16>;

// Each applies `rounds` rounds, an even number, and then adds the input word by word.
Block salsa_core(const Block& in, unsigned rounds, Trace* trace = nullptr);
Block chacha_core(const Block& in, unsigned rounds, Trace* trace = nullptr);

inline Block xor_blocks(const Block& a, const Block& b) {
  Block c;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < a.size(); ++i) c[i] = a[i] ^ b[i];
  return c;
}

std::vector<Block> to_blocks(ByteView bytes);
std::vector<std::uint32_t> words_of(std::span<const Block> blocks);

}  // namespace assay::reference
