#include "harness/emulator/test_runs.h"

namespace assay::emulator::core_test {
namespace {

const char* const kWarpScanHeader =
    "/usr/local/cuda/include/cccl/cub/warp/specializations/warp_scan_shfl.cuh";

// Each lane's input is 3, but from `first_undefined` on it is undefined. The lanes below `storing`
// output their inclusive sum less their input, by a subtraction that is written in `file`.
Emulated exclusive_warp_sum(const std::string& file, unsigned first_undefined, unsigned storing) {
  std::string code = "mov.u32 %r1, 3; setp.ge.u32 %p1, %t, " + std::to_string(first_undefined) +
                     "; @%p1 ld.global.u32 %r1, [%c]; mov.u32 %r2, %r1;";
  for (unsigned step = 1; step < 32; step *= 2) {
    code += "shfl.sync.up.b32 %r3|%p2, %r2, " + std::to_string(step) +
            ", 0, -1; @%p2 add.u32 %r2, %r2, %r3;";
  }
  code += "\n.loc 1 10 1\nsub.s32 %r4, %r2, %r1; setp.lt.u32 %p3, %t, " + std::to_string(storing) +
          "; selp.u32 %r4, %r4, 0, %p3; st.global.u32 [%slot], %r4;";
  return emulate(code, {.declarations = ".file 1 \"" + file + "\"\n"});
}

TEST(ScanDifference, CancelsALanesOwnUndefinedInput) {
  for (const unsigned first : {0U, 7U, 31U}) {
    EXPECT_THAT(exclusive_warp_sum(kWarpScanHeader, first, first + 1),
                Gives(for_each_thread(32, [&](unsigned t) { return t <= first ? 3 * t : 0; })))
        << first;
  }
}

TEST(ScanDifference, KeepsAnEarlierLanesUndefinedInput) {
  const Emulated run = exclusive_warp_sum(kWarpScanHeader, 7, 9);
  EXPECT_TRUE(run.computed_undefined);
  EXPECT_THAT(run.text, AllOf(HasSubstr("thread 8 "), HasSubstr("fresh+0")));
}

TEST(ScanDifference, LeavesOtherSubtractionsAlone) {
  EXPECT_TRUE(exclusive_warp_sum("/home/user/scan.cu", 7, 8).computed_undefined);
}

}  // namespace
}  // namespace assay::emulator::core_test
