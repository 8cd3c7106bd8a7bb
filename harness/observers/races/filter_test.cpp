#include <gtest/gtest.h>

#include "harness/emulator/filter/random_kernels.h"
#include "harness/observers/races/checkers.h"

namespace assay::observers {
namespace {

class PlainAccessCounter : public emulator::Observer {
 public:
  Wants wants() const override { return {.every_event = false}; }
  void accessed(const emulator::MemoryEvent& access) override {
    count += access.order == emulator::Order::weak ? 1 : 0;
  }
  std::uint64_t count = 0;
};

struct KernelResult {
  std::vector<std::string> findings;
  std::vector<std::uint32_t> words;
  std::array<std::vector<AddressRange>, 3> footprint;
  bool passed_filter = false;
};

KernelResult result_of(const emulator::RandomKernel& kernel, emulator::Threads threads) {
  Checkers checkers;
  PlainAccessCounter counter;
  emulator::TestDevice device(kernel.ptx(), kernel.capability,
                              {checkers.observers().front(), &counter}, threads);
  KernelResult result{.words = kernel.run(device)};
  for (const Finding& finding : device.findings()) {
    result.findings.push_back(fmt::format("{} x{}", finding.message, finding.count));
  }
  result.footprint = {device.footprint.read, device.footprint.written, device.footprint.updated};
  result.passed_filter = counter.count == 0;
  return result;
}

TEST(ConflictFilter, ChangesNothingThatTheRaceCheckerAloneGives) {
  constexpr unsigned kKernels = 3000;
  unsigned racy = 0, filtered = 0;
  for (std::uint64_t seed = 0; seed < kKernels; ++seed) {
    const emulator::RandomKernel kernel(seed);
    const KernelResult plain = result_of(kernel, {.fewest_filtered = UINT64_MAX});
    const KernelResult fast = result_of(kernel, {static_cast<unsigned>(1 + seed % 3), 0});
    ASSERT_EQ(fast.findings, plain.findings) << "seed " << seed << "\n" << kernel.ptx();
    ASSERT_TRUE(fast.words == plain.words) << "seed " << seed << "\n" << kernel.ptx();
    ASSERT_TRUE(fast.footprint == plain.footprint) << "seed " << seed << "\n" << kernel.ptx();
    racy += plain.findings.empty() ? 0 : 1;
    filtered += fast.passed_filter ? 1 : 0;
  }
  EXPECT_GT(racy, kKernels / 4);
  EXPECT_GT(filtered, (kKernels - racy) * 3 / 4);
}

}  // namespace
}  // namespace assay::observers
