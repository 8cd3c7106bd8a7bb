#include "cores.h"

namespace assay::reference {

std::vector<Block> to_blocks(ByteView bytes) {
  std::vector<Block> blocks(bytes.size() / 64);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    blocks[i] = load_array<std::uint32_t, 16>(&bytes[64 * i]);
  }
  return blocks;
}

std::vector<std::uint32_t> words_of(std::span<const Block> blocks) {
  std::vector<std::uint32_t> words(16 * blocks.size());
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = blocks[i / 16][i % 16];
  return words;
}

}  // namespace assay::reference
