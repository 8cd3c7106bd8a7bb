#include <gmock/gmock.h>

#include "harness/emulator/testing.h"

namespace assay::emulator::library_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// One thread calls vprintf(%a, %b).
const std::string kPrinter = kernel_with(
    "{ .param .b64 format; .param .b64 values; .param .b32 count; st.param.b64 [format], %a;"
    "st.param.b64 [values], %b; call (count), vprintf, (format, values); }",
    ".extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);");

Address upload_text(TestDevice& device, const std::string& text) {
  return device.upload(std::vector<char>(text.c_str(), text.c_str() + text.size() + 1));
}

std::string printed(const std::string& format, const std::vector<std::uint32_t>& words) {
  TestDevice device(kPrinter);
  device.launch({.block = {1}}, {upload_text(device, format), device.upload(words)});
  EXPECT_THAT(device.kinds(), IsEmpty());
  return device.printed;
}

TEST(Printf, AlignsEachArgumentToItsSize) {
  EXPECT_EQ(printed("%d %lld %c %.1f", {~0U, 0, 1, 2, 'x', 0, 0, 0x3ff80000}),
            "-1 8589934593 x 1.5");
}

TEST(Printf, TakesFlagsWidthsAndLengths) {
  EXPECT_EQ(printed("%-4u|%*d|%#06x|%hd|100%%", {7, 3, 5, 255, 0x1ffff}),
            "7   |  5|0x00ff|-1|100%");
}

TEST(Printf, LeavesWhatItDoesNotKnowAsText) {
  EXPECT_EQ(printed("%n %y %s %", {0, 0}), "%n %y (null) %");
}

TEST(Printf, ReportsAMissingOrUndefinedArgument) {
  TestDevice missing(kPrinter), undefined(kPrinter);
  missing.launch({.block = {1}}, {upload_text(missing, "%d %d"), missing.upload(std::vector{1})});
  EXPECT_THAT(missing.kinds(), testing::Contains(Kind::out_of_bounds));
  undefined.launch({.block = {1}}, {upload_text(undefined, "%d"), undefined.allocate(4)});
  EXPECT_THAT(undefined.kinds(), ElementsAre(Kind::undefined_value));
}

}  // namespace
}  // namespace assay::emulator::library_test
