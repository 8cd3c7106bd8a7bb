#include "harness/emulator/test_runs.h"

namespace assay::emulator::core_test {
namespace {

class LaunchCounter : public Observer {
 public:
  void launch_began(const LaunchEvent& /*launch*/) override { ++launches; }
  int launches = 0;
};

// Ten launches of one thread, which counts to `turns` and then runs `end`.
struct TenLaunches {
  TenLaunches(int turns, const std::string& end)
      : device(kernel_with("mov.u32 %r1, 0; LOOP: add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, " +
                           std::to_string(turns) + "; @%p1 bra LOOP;" + end),
               90, {&counter}) {
    for (int i = 0; i < 10; ++i) launch();
  }
  void launch() { device.launch({.block = {1}}, {a, b}); }

  LaunchCounter counter;
  TestDevice device;
  const Address a = device.upload(Words{5}), b = device.upload(Words{0});
};

TEST(RepeatedLaunches, AreRunAgainOnlyIfTheyCouldEndOtherwise) {
  constexpr int kLong = 600000;
  const std::string copies = "ld.global.u32 %r2, [%a]; st.global.u32 [%b], %r2;";
  EXPECT_EQ(TenLaunches(100, copies).counter.launches, 10);
  EXPECT_EQ(TenLaunches(kLong, "red.global.add.u32 [%b], 1;").counter.launches, 10);
  EXPECT_EQ(TenLaunches(kLong, "mov.u32 %r2, %clock; st.global.u32 [%b], %r2;").counter.launches,
            10);
  EXPECT_EQ(TenLaunches(kLong, "st.global.u32 [%b+4], 1;").counter.launches, 10) << "a finding";

  TenLaunches same(kLong, copies);
  EXPECT_EQ(same.counter.launches, 3);
  for (int i = 0; i < 4; ++i) {
    same.device.device().fill(same.a, 1, 4, 0);
    same.device.device().fill(same.b, 0, 4, 0);
    same.launch();
    EXPECT_EQ(same.device.read<std::uint32_t>(same.b, 1), Words{0x01010101});
  }
  EXPECT_EQ(same.counter.launches, 5);
}

TEST(RepeatedLaunches, LeaveTheirResultsForWhateverComesNext) {
  // Counts to %d, and then stores at %b what it finds at %a, plus %c.
  const std::string ptx = kernel_with(R"(
    mov.u64 %rd1, 0; LOOP: add.u64 %rd1, %rd1, 1; setp.lt.u64 %p1, %rd1, %d; @%p1 bra LOOP;
    ld.global.u64 %rd2, [%a]; add.u64 %rd2, %rd2, %c; st.global.u64 [%b], %rd2;)");
  LaunchCounter counter;
  TestDevice device(ptx, 90, {&counter});
  using Longs = std::vector<std::uint64_t>;
  const Address in = device.upload(Longs{5}), out = device.upload(Longs{0, 0});
  const Address other = device.upload(Longs{0});
  const auto add = [&](std::uint64_t term) {
    device.launch({.block = {1}}, {in, out, term, 600000});
  };
  // Ends with a launch that does not run, and that changes the sum.
  const auto alternate = [&] {
    for (int i = 0; i < 4; ++i) add(1), add(2);
    EXPECT_EQ(device.read<std::uint64_t>(out, 1), Longs{7});
    const int launches = counter.launches;
    add(1), add(2), add(1);
    EXPECT_EQ(counter.launches, launches);
  };
  alternate();
  EXPECT_EQ(device.read<std::uint64_t>(out, 1), Longs{6});
  alternate();
  add(2);
  EXPECT_EQ(device.read<std::uint64_t>(out, 1), Longs{7});
  alternate();
  device.launch({.block = {1}}, {out, other, 10, 1});
  EXPECT_EQ(device.read<std::uint64_t>(other, 1), Longs{16});
  alternate();
  device.device().copy(other, out, 8, 0);
  EXPECT_EQ(device.read<std::uint64_t>(other, 1), Longs{6});
  alternate();
  device.device().fill(out + 8, 1, 1, 0);
  EXPECT_EQ(device.read<std::uint64_t>(out, 2), (Longs{6, 1}));
  alternate();
  device.device().begin_call({});
  EXPECT_EQ(device.read<std::uint64_t>(out, 1), Longs{6});
}

}  // namespace
}  // namespace assay::emulator::core_test
