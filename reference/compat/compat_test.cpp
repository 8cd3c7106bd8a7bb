#include <gmock/gmock.h>

#include <numeric>

#include "reference/compat/scan_gold.h"
#include "reference/compat/scrypt_gold.h"
#include "reference/scrypt.h"

namespace assay::reference {
namespace {

TEST(ComputeGold, WorksInPlaceAndLeavesTheScratchpad) {
  std::vector<std::uint32_t> block(32);
  std::iota(block.begin(), block.end(), 0);
  std::vector<Block> entry = to_blocks(to_bytes(block));
  const std::vector<std::uint32_t> result = words_of(ro_mix(entry, 1024));
  std::vector<std::uint32_t> scratchpad(32 * 1024 + 1, 0xdeadbeef);

  computeGold(block.data(), block.data(), scratchpad.data());

  EXPECT_EQ(block, result);
  for (std::size_t i = 0; i < 1024; ++i, entry = block_mix(entry)) {
    ASSERT_EQ(std::vector(&scratchpad[32 * i], &scratchpad[32 * i + 32]), words_of(entry)) << i;
  }
  EXPECT_EQ(scratchpad.back(), 0xdeadbeef);
}

TEST(ScanExclusiveHost, TakesAnyLengthAndWritesNothingForNone) {
  const std::vector<unsigned> in = {1, 2, 3, 4, 5, 6};
  std::vector<unsigned> out(6, 7);
  scanExclusiveHost(out.data(), in.data(), 2, 0);
  EXPECT_THAT(out, testing::Each(7));
  scanExclusiveHost(out.data(), in.data(), 2, 3);
  EXPECT_THAT(out, testing::ElementsAre(0, 1, 3, 0, 4, 9));
}

}  // namespace
}  // namespace assay::reference
