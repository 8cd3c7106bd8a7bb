#include "scrypt_gold.h"

#include <algorithm>

#include "../scrypt.h"

void computeGold(const uint32_t* idata, uint32_t* reference, uint32_t* V) {
  using namespace assay::reference;
  std::array<Block, 2> B;
  std::copy_n(idata, 16, B[0].begin());
  std::copy_n(idata + 16, 16, B[1].begin());
  std::vector<Block> scratchpad(1024 * B.size());
  const std::vector<Block> X = ro_mix_in(scratchpad, B);
  for (const Block& block : scratchpad) V = std::ranges::copy(block, V).out;
  std::ranges::copy(words_of(X), reference);
}
