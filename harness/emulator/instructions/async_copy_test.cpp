#include <gmock/gmock.h>

#include "harness/emulator/testing.h"

namespace assay::emulator::async_copy_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// One warp. %r1 is the thread's 16 bytes of a shared tile, %rd1 its 16 bytes of a source full of
// sevens, and `bar` a barrier object that expects one arrival. The first word is stored at the end.
class CopyKernel {
 public:
  explicit CopyKernel(const std::string& body, std::size_t source_words = 128)
      : device(kernel_with("mov.u32 %r1, tile; mad.lo.u32 %r1, %t, 16, %r1;"
                           "mad.wide.u32 %rd1, %t, 16, %b; setp.eq.u32 %p1, %t, 0;"
                           "@%p1 mbarrier.init.shared.b64 [bar], 1; bar.sync 0;" +
                               body + "ld.shared.u32 %r2, [%r1]; st.global.u32 [%slot], %r2;",
                           ".shared .align 16 .b8 tile[512]; .shared .align 8 .b64 bar;")),
        out_(device.allocate(128, "out")) {
    device.device().begin_call({.hang_budget = 100000});
    device.launch({}, {out_, device.upload(std::vector<int>(source_words, 7), "source")});
  }

  std::vector<int> output() { return device.read<int>(out_, 32); }
  std::vector<UndefinedBytes> undefined() {
    return device.device().undefined_bytes({out_, out_ + 128});
  }

  TestDevice device;

 private:
  Address out_;
};

const std::string kCopy = "cp.async.cg.shared.global [%r1], [%rd1], 16;";
const std::string kCommit = "cp.async.commit_group;";
const std::string kWait =
    "WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [bar], 0; @!%p2 bra WAIT;";

std::string bulk_copy(int expected_bytes) {
  return "@%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
         " [tile], [%b], 512, [bar]; @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [bar], " +
         std::to_string(expected_bytes) + "; bar.sync 0;";
}

TEST(AsyncCopy, LandsOnceItIsWaitedFor) {
  const std::vector<std::string> bodies = {
      kCopy + kCommit + "cp.async.wait_group 0;", kCopy + "cp.async.wait_all;",
      kCopy + kCommit + kCommit + "cp.async.wait_group 1;", bulk_copy(512) + kWait,
      kCopy + "cp.async.mbarrier.arrive.shared.b64 [bar]; bar.sync 0;" +
          "@%p1 mbarrier.arrive.shared.b64 _, [bar];" + kWait};
  for (const std::string& body : bodies) {
    CopyKernel kernel(body);
    EXPECT_THAT(kernel.device.kinds(), IsEmpty()) << body;
    EXPECT_THAT(kernel.output(), Each(7)) << body;
    EXPECT_THAT(kernel.undefined(), IsEmpty()) << body;
  }
}

TEST(AsyncCopy, IsUndefinedUntilThen) {
  for (const std::string& body : {kCopy + kCommit + "bar.sync 0;", kCopy + "cp.async.wait_group 0;",
                                  kCopy + kCommit + "cp.async.wait_group 1;", bulk_copy(512)}) {
    CopyKernel kernel("st.shared.u32 [%r1], 7; bar.sync 0;" + body);
    const std::vector<UndefinedBytes> undefined = kernel.undefined();
    ASSERT_FALSE(undefined.empty()) << body;
    EXPECT_THAT(undefined[0].finding.advice, HasSubstr("Wait for the copy")) << body;
  }
}

TEST(AsyncCopy, ReadsNoMoreOfItsSourceThanItIsTold) {
  const auto kinds = [](const std::string& source_bytes) {
    return CopyKernel("cp.async.cg.shared.global [%r1], [%rd1], 16, " + source_bytes + ";", 125)
        .device.kinds();
  };
  EXPECT_THAT(kinds("4"), IsEmpty());
  EXPECT_THAT(kinds("5"), ElementsAre(Kind::out_of_bounds));
}

TEST(BarrierObject, HangsIfItExpectsBytesThatNeverCome) {
  EXPECT_THAT(CopyKernel(bulk_copy(528) + kWait).device.kinds(), ElementsAre(Kind::hang));
}

TEST(BarrierObject, ReportsTooManyArrivalsAndUseAfterItsEnd) {
  EXPECT_THAT(CopyKernel("mbarrier.arrive.shared.b64 _, [bar], 2;").device.kinds(),
              ElementsAre(Kind::barrier));
  EXPECT_THAT(CopyKernel("mbarrier.inval.shared.b64 [bar];" + kWait).device.kinds(),
              testing::Contains(Kind::barrier));
}

}  // namespace
}  // namespace assay::emulator::async_copy_test
