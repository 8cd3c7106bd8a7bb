#include "harness/emulator/test_runs.h"

namespace assay::emulator::core_test {
namespace {

const char* const kSetOperation = "agent16__set_operations10SetOpAgent";
const char* const kThrustHeader =
    "/usr/local/cuda/include/cccl/thrust/system/cuda/detail/set_operations.h";

// Branches on a word of shared memory, after `fill` has run.
Emulated compare_key(const std::string& fill, const std::string& kernel = kSetOperation,
                     const std::string& file = kThrustHeader) {
  return emulate(".shared .b32 key;\n.loc 1 10 1\n" + fill +
                     "ld.shared.u32 %r2, [key]; setp.eq.u32 %p1, %r2, 0; @%p1 bra NEXT;"
                     "NEXT: st.global.u32 [%slot], 0;",
                 {.declarations = ".file 1 \"" + file + "\"\n", .kernel = kernel});
}

const char* const kFillFromUnsetVariable = "st.shared.u32 [key], %r1;";

TEST(TilePadding, MayBeComparedByASetOperationAlone) {
  for (const char* fill : {"", kFillFromUnsetVariable}) {
    EXPECT_THAT(compare_key(fill), IsQuiet());
    EXPECT_THAT(compare_key(fill, "merge"), Reports(Kind::undefined_value, "a branch"));
  }
}

TEST(TilePadding, IsNeverAKeyThatTheUserLeftUnset) {
  EXPECT_THAT(compare_key("ld.global.u32 %r1, [%c]; st.shared.u32 [key], %r1;"),
              Reports(Kind::undefined_value, "fresh+0"));
  EXPECT_THAT(compare_key(kFillFromUnsetVariable, kSetOperation, "/home/user/iterator.cu"),
              Reports(Kind::undefined_value, "had not set"));
}

}  // namespace
}  // namespace assay::emulator::core_test
