#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "harness/emulator/filter/random_kernels.h"

namespace assay::emulator {
namespace {

const TestDevice::Shape kManyBlocks{.grid = {1024}, .block = {128}};
constexpr std::size_t kManyThreads = std::size_t{1024} * 128;

// Tells which way a launch ran in the end.
class WayOfLaunch : public Observer {
 public:
  Wants wants() const override { return {.every_event = false}; }
  void launch_began(const LaunchEvent& /*launch*/) override { way = "in turns"; }
  void accessed(const MemoryEvent& access) override {
    if (access.order == Order::weak) way = "unfiltered";
  }
  std::string way = "apart";
};

struct ManyBlocks {
  explicit ManyBlocks(const std::string& body, unsigned host_threads = 4)
      : device(kernel_with(body, ".shared .align 4 .b8 tile[512];"), 90, {&seen}, {host_threads}) {}
  WayOfLaunch seen;
  TestDevice device;
};

TEST(ThreadedLaunch, RandomKernelsGiveTheSameOnAnyNumberOfThreads) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const RandomKernel kernel(seed);
    TestDevice one(kernel.ptx(), kernel.capability, {}, {1, 0});
    TestDevice four(kernel.ptx(), kernel.capability, {}, {4, 0});
    ASSERT_TRUE(kernel.run(one) == kernel.run(four)) << "seed " << seed;
  }
}

TEST(ThreadedLaunch, OrderOfAtomicsFollowsTheSeedAlone) {
  const auto result = [](unsigned host_threads, std::uint64_t seed) {
    ManyBlocks sums(R"(
      setp.eq.u32 %p1, %t, 0; @%p1 st.shared.u32 [tile], 0; bar.sync 0;
      atom.shared.add.u32 %r1, [tile], 1; st.global.u32 [%slot], %r1;
      mad.lo.u32 %r2, %i, 2654435761, 1; cvt.rn.f32.s32 %r3, %r2;
      atom.global.add.f32 %r4, [%b], %r3;)",
                    host_threads);
    sums.device.device().begin_call({.seed = seed});
    const Address tickets = sums.device.allocate(4 * kManyThreads);
    const Address sum = sums.device.upload<float>({0});
    sums.device.launch(kManyBlocks, {tickets, sum});
    EXPECT_EQ(sums.seen.way, "apart");
    return std::pair(sums.device.read<std::uint32_t>(tickets, kManyThreads),
                     sums.device.read<std::uint32_t>(sum, 1));
  };
  const auto usual = result(1, 1), other = result(1, 2);
  EXPECT_TRUE(result(2, 1) == usual);
  EXPECT_TRUE(result(7, 1) == usual);
  EXPECT_TRUE(other.first != usual.first);
  EXPECT_NE(other.second, usual.second);
}

TEST(ThreadedLaunch, BlocksThatWaitForEachOtherGoOn) {
  // Each even block waits for the next one.
  ManyBlocks run(R"(
    mov.u32 %r1, %ctaid.x; shr.u32 %r2, %r1, 1; mad.wide.u32 %rd1, %r2, 4, %b;
    and.b32 %r3, %r1, 1; setp.eq.u32 %p1, %r3, 1; @%p1 st.relaxed.gpu.global.u32 [%rd1], 7;
    WAIT: ld.relaxed.gpu.global.u32 %r4, [%rd1]; setp.eq.u32 %p2, %r4, 0; @%p2 bra WAIT;
    st.global.u32 [%slot], %r4;)");
  const Address out = run.device.allocate(4 * kManyThreads);
  ASSERT_TRUE(run.device.launch(kManyBlocks, {out, run.device.upload(std::vector<int>(512))}));
  EXPECT_EQ(run.seen.way, "in turns");
  EXPECT_TRUE(run.device.read<int>(out, kManyThreads) == std::vector<int>(kManyThreads, 7));
}

// The last block alone does what the filter cannot follow, after all the others have stored.
TEST(ThreadedLaunch, AnAttemptThatIsGivenUpLeavesNoTrace) {
  for (const std::string last : {"", "@%p1 ld.global.u32 %r2, [%c];"}) {
    ManyBlocks run(R"(
      mad.wide.u32 %rd1, %i, 8, %a; ld.global.u32 %r1, [%rd1]; add.u32 %r1, %r1, 1;
      st.global.u32 [%rd1], %r1;
      mad.wide.u32 %rd2, %i, 4, %b; ld.global.u32 %r1, [%rd2]; add.u32 %r1, %r1, %i;
      st.global.u32 [%rd2], %r1; red.global.add.u32 [%d], 1;
      setp.eq.u32 %p1, %i, 0; @%p1 st.global.u32 [%c], 1; setp.eq.u32 %p1, %i, 131071;)" +
                   last);
    TestDevice& device = run.device;
    const Address filled = device.allocate(16 * kManyThreads);
    device.device().fill(filled, 1, 16 * kManyThreads, 0);
    const Address written = device.upload(std::vector<unsigned>(kManyThreads, 5));
    const Address partly = device.allocate(8), count = device.upload<unsigned>({0});
    ASSERT_TRUE(device.launch(kManyBlocks, {filled, written, partly, count}));
    EXPECT_EQ(run.seen.way, last.empty() ? "apart" : "unfiltered");
    EXPECT_TRUE(device.read<std::uint64_t>(filled, kManyThreads) ==
                std::vector<std::uint64_t>(kManyThreads, 0x0101010101010102));
    std::vector<unsigned> sums(kManyThreads);
    std::iota(sums.begin(), sums.end(), 5);
    EXPECT_TRUE(device.read<unsigned>(written, kManyThreads) == sums);
    EXPECT_EQ(device.read<unsigned>(count, 1).front(), kManyThreads);
    EXPECT_THAT(device.device().undefined_bytes({partly, partly + 8}), testing::SizeIs(1));
  }
}

TEST(ThreadedLaunch, AStoreThatIsRolledBackDefinesNothing) {
  ManyBlocks run(R"(
    ld.global.u32 %r1, [%slot]; st.global.u32 [%slot], 1;
    setp.eq.u32 %p1, %i, 100000; setp.eq.and.u32 %p1, %r1, 3, %p1; @%p1 bra END;
    st.global.u32 [%slot], 2;
    END:)");
  run.device.launch(kManyBlocks, {run.device.allocate(4 * kManyThreads)});
  EXPECT_THAT(run.device.kinds(), testing::ElementsAre(Kind::undefined_value));
}

TEST(ThreadedLaunch, HostMemoryIsRolledBackToo) {
  ManyBlocks run(R"(
    ld.global.u32 %r1, [%slot]; add.u32 %r1, %r1, 1; st.global.u32 [%slot], %r1;
    setp.eq.u32 %p1, %i, 131071; @%p1 ld.global.u32 %r2, [%a];)");
  std::vector<int> words(kManyThreads, 3);
  run.device.device().map_host(words.data(), 4 * kManyThreads, "pinned");
  run.device.launch(kManyBlocks, {reinterpret_cast<Address>(words.data())});
  EXPECT_EQ(run.seen.way, "unfiltered");
  EXPECT_TRUE(words == std::vector<int>(kManyThreads, 4));
}

std::string way_of_block(const std::string& body, int capability = 90) {
  WayOfLaunch seen;
  TestDevice device(kernel_with("mov.u32 %r1, tile; setp.lt.u32 %p1, %t, 32; and.b32 %r2, %t, 31;"
                                "mad.lo.u32 %r2, %r2, 8, %r1;" +
                                    body,
                                ".shared .align 8 .b8 tile[256];"),
                    capability, {&seen}, {1, 0});
  device.launch({.block = {64}});
  return seen.way;
}

TEST(ThreadedLaunch, FollowsOrderBetweenWarps) {
  const std::string write = "@%p1 st.shared.u32 [%r2], 1;",
                    read = "@!%p1 ld.shared.u32 %r3, [%r2];";
  const std::string hand_over = "@%p1 bar.arrive 1, 64; @!%p1 bar.sync 1, 64;";
  EXPECT_EQ(way_of_block(write + hand_over + read), "apart");
  EXPECT_EQ(way_of_block(hand_over + write + read), "unfiltered");
  EXPECT_EQ(way_of_block(write + read + hand_over), "unfiltered");
  EXPECT_EQ(
      way_of_block("@!%p1 st.shared.u32 [%r2], 1;" + hand_over + "@%p1 st.shared.u32 [%r2], 2;"),
      "unfiltered");
}

TEST(ThreadedLaunch, FollowsLockstepBelowSevenAlone) {
  const std::string first_warp = "@!%p1 ret; setp.lt.u32 %p2, %t, 16; xor.b32 %r4, %r2, 128;";
  const std::string write = "st.shared.u32 [%r2], %t;", read = "ld.shared.u32 %r3, [%r4];";
  const auto sides = [](const std::string& one, const std::string& other) {
    return "@%p2 bra ELSE;" + one + "bra JOIN; ELSE:" + other + "JOIN:";
  };
  EXPECT_EQ(way_of_block(first_warp + write + read, 52), "apart");
  EXPECT_EQ(way_of_block(first_warp + write + read, 70), "unfiltered");
  EXPECT_EQ(way_of_block(first_warp + write + sides(read, read), 52), "apart");
  EXPECT_EQ(way_of_block(first_warp + sides(write, write) + read, 52), "apart");
  EXPECT_EQ(way_of_block(first_warp + sides(write, read), 52), "unfiltered");
  EXPECT_EQ(way_of_block(first_warp + sides(read, write), 52), "unfiltered");
  EXPECT_EQ(way_of_block(first_warp + sides(write + "ret;", "") + read, 52), "unfiltered");
  EXPECT_EQ(way_of_block(first_warp + "st.shared.u32 [tile], %t;", 52), "unfiltered");
}

TEST(ThreadedLaunch, ASampleDeterminesTheSameBehindTheFilter) {
  const auto determined =
      [](Threads threads, const std::string& last) {
        WayOfLaunch seen;
        TestDevice device(kernel_with(R"(
      mad.wide.u32 %rd1, %i, 4, %b; ld.global.u32 %r1, [%rd1]; add.u32 %r1, %r1, %i;
      st.global.u32 [%slot], %r1;)" + last),
                          90, {&seen}, threads);
        const Address a = device.upload(std::vector<int>(kManyThreads, 1));
        const Address b = device.upload(std::vector<int>(kManyThreads, 2));
        device.device().begin_call({.sample_blocks = true});
        device.launch(kManyBlocks, {a, b});
        device.launch({.grid = {512}, .block = {96}}, {b, a});
        return std::pair(device.device().determined_bytes({b, b + 4 * kManyThreads}), seen.way);
      };
  const auto plain = determined({.fewest_filtered = UINT64_MAX}, "").first;
  EXPECT_THAT(*plain, testing::SizeIs(testing::Gt(4)));
  EXPECT_TRUE(determined({1}, "") == std::pair(plain, std::string("apart")));
  EXPECT_TRUE(determined({4}, "") == std::pair(plain, std::string("apart")));
  EXPECT_TRUE(determined({4}, "ld.global.u32 %r2, [%a];") ==
              std::pair(plain, std::string("unfiltered")));
}

TEST(ThreadedLaunch, ALastReaderDoesNotStandForTheOthers) {
  const std::string read = R"(@%p1 st.shared.u64 [%r2], 0; bar.sync 0;
    @%p1 st.shared.u32 [%r2+4], 1; ld.shared.u32 %r3, [tile]; setp.eq.u32 %p2, %t, 63;)";
  EXPECT_EQ(way_of_block(read + "bar.sync 0; @%p2 st.shared.u32 [tile], 1;"), "apart");
  EXPECT_EQ(way_of_block(read + "bar.warp.sync -1; @%p2 st.shared.u32 [tile], 1;"), "unfiltered");
}

TEST(ThreadedLaunch, AReadCountsAfterAnyNumberOfOthers) {
  const std::string reads = R"(@%p1 st.shared.u64 [%r2], 0; bar.sync 0; mov.u32 %r5, 0;
    LAP: ld.shared.u32 %r3, [tile]; add.u32 %r5, %r5, 1; setp.lt.u32 %p2, %r5, 300; @%p2 bra LAP;
    @!%p1 ret; ld.shared.u32 %r3, [tile+4]; setp.eq.u32 %p2, %t, 0;)";
  EXPECT_EQ(way_of_block(reads + "@%p2 st.shared.u32 [tile+8], 1;"), "apart");
  EXPECT_EQ(way_of_block(reads + "@%p2 st.shared.u32 [tile+4], 1;"), "unfiltered");
}

TEST(ThreadedLaunch, AReadCountsAfterABarrierThatEndsManyOthers) {
  const std::string reads = R"(@%p1 st.shared.u64 [%r2], 0; bar.sync 0; mov.u32 %r5, 0;
    LAP: ld.shared.u32 %r3, [tile]; add.u32 %r5, %r5, 1; setp.lt.u32 %p2, %r5, 300; @%p2 bra LAP;
    ld.shared.u32 %r3, [%r1]; bar.sync 0; ld.shared.u32 %r3, [%r1+4]; setp.eq.u32 %p2, %t, 0;)";
  EXPECT_EQ(way_of_block(reads + "@%p2 st.shared.u32 [tile], 1;"), "apart");
  EXPECT_EQ(way_of_block(reads + "@%p2 st.shared.u32 [tile+4], 1;"), "unfiltered");
}

TEST(ThreadedLaunch, AtomicsOfTwoSizesNeedABarrier) {
  const std::string narrow =
      "@%p1 st.shared.u64 [%r2], 0; bar.sync 0; red.shared.add.u32 [%r2], 1;";
  const std::string wide = "red.shared.add.u64 [%r2], 1;";
  EXPECT_EQ(way_of_block(narrow + "bar.sync 0;" + wide), "apart");
  EXPECT_EQ(way_of_block(narrow + wide), "unfiltered");
}

// The filter counts time in 20 bits.
TEST(ThreadedLaunch, AConflictIsSeenAfterAnyNumberOfBarriers) {
  for (const std::string sync : {"bar.sync 0;", "bar.warp.sync -1;"}) {
    for (const std::string last : {"", "ld.shared.u32 %r4, [%r3];"}) {
      WayOfLaunch seen;
      const std::string body = fmt::format(R"(
        mov.u32 %r2, tile; mad.lo.u32 %r3, %t, 4, %r2; mov.u32 %r1, 0;
        LAP: {} add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 1100000; @%p1 bra LAP;
        st.shared.u32 [%r3], %t; xor.b32 %r3, %r3, 4; {})",
                                           sync, last);
      TestDevice device(kernel_with(body, ".shared .align 8 .b8 tile[128];"), 90, {&seen}, {1, 0});
      device.launch({});
      EXPECT_EQ(seen.way, last.empty() ? "apart" : "unfiltered") << sync;
    }
  }
}

}  // namespace
}  // namespace assay::emulator
