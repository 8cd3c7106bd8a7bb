#include <gmock/gmock.h>

#include <numeric>

#include "harness/emulator/testing.h"

namespace assay::emulator {
namespace {

using testing::Each;
using testing::IsEmpty;

TEST(Device, RunsEveryThreadOfEveryBlock) {
  TestDevice device(kernel_with("st.global.u32 [%slot], %i;"));
  std::vector<std::uint32_t> expected(7 * 45);
  std::iota(expected.begin(), expected.end(), 0);
  const Address out = device.allocate(4 * expected.size());
  device.launch({.grid = {7}, .block = {45}}, {out});
  EXPECT_EQ(device.read<std::uint32_t>(out, expected.size()), expected);
  EXPECT_THAT(device.findings(), IsEmpty());
}

}  // namespace
}  // namespace assay::emulator
