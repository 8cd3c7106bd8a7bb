#include <gmock/gmock.h>

#include <fstream>
#include <set>

#include "harness/testing/matchers.h"

namespace assay::observers {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

const char* const kLitmus = ASSAY_SOURCE_DIR "/harness/observers/testdata/litmus.cu";

using LineAndKind = std::pair<int, std::string>;

std::set<LineAndKind> marked_lines(Capability capability) {
  constexpr std::string_view kMark = "// finds: ";
  std::set<LineAndKind> marked;
  std::ifstream source(kLitmus);
  int number = 1;
  for (std::string line; std::getline(source, line); ++number) {
    const std::size_t mark = line.find(kMark);
    if (mark == std::string::npos || (capability.lockstep() && line.ends_with("from 70"))) continue;
    const std::string words = line.substr(mark + kMark.size());
    marked.emplace(number, words.substr(0, words.find(' ')));
  }
  return marked;
}

std::set<LineAndKind> reported_lines(const Row& row) {
  std::set<LineAndKind> reported;
  for (const Finding& finding : row.findings) {
    reported.emplace(finding.line,
                     finding.severity == Severity::warning ? "warning" : name_of(finding.kind));
  }
  return reported;
}

TEST(Litmus, FindsTheMarkedLinesAndNoOthers) {
  const e2e::Result result = e2e::Scratch().run({kLitmus, "--cc", "62,90"});
  ASSERT_EQ(result.report.results.size(), 2U) << result;
  for (const Row& row : result.report.results) {
    EXPECT_EQ(reported_lines(row), marked_lines(row.capability)) << to_string(row.capability);
  }

  const Finding first = e2e::findings_of(result, Kind::race).at(0);
  EXPECT_THAT(first.message, AllOf(HasSubstr("race on global memory at cudaMalloc(litmus.cu:"),
                                   HasSubstr("(4 bytes)")));
  EXPECT_THAT(first.details,
              UnorderedElementsAre(AllOf(HasSubstr("write  thread"), HasSubstr("st.global.u32")),
                                   AllOf(HasSubstr("read   thread"), HasSubstr("ld.global.u32"))));
  EXPECT_EQ(first.count, 64U);
}

}  // namespace
}  // namespace assay::observers
