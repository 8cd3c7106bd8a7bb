#include "harness/base/files.h"
#include "harness/e2e/matchers.h"

namespace assay::e2e {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string kCountedScan = ASSAY_SOURCE_DIR "/harness/diagnose/testdata/counted_scan.cu";

Result mutate_scan(const Scratch& scratch, Words words) {
  words.insert(words.begin(), {"mutate", kCountedScan, "--depth", "quick", "--json", "m.json"});
  return scratch.assay(words);
}

TEST(Mutate, KillsWhatTakesAwayOrderingByTheCheckers) {
  EXPECT_THAT(
      mutate_scan(Scratch(), {"--kind", "barrier", "--kind", "atomic", "--min-score", "100"}),
      AllOf(Exits(0, "(100.0%)"), Exits(0, "killed by race 1, lockstep 6")));
}

TEST(Mutate, ListsSurvivorsAndUnreachedCodeApart) {
  const Scratch scratch;
  const Result result = mutate_scan(scratch, {"--kind", "store", "--mutants", "all"});
  EXPECT_THAT(result, Exits(0, "killed 2 of 3 mutants (66.6%)"));
  EXPECT_THAT(
      result.out,
      ContainsRegex(
          "survivors:\n.*counted_scan.cu:20\n.*st.global.*no case reaches.*counted_scan.cu:15\n"));
  EXPECT_THAT(
      scratch.read("m.json"),
      ContainsRegex(
          R"("mutants": 3,\s+"killed": 2,\s+"survivors": .*"line": 20,.*"unreached": .*"line": 15,)"));
  EXPECT_THAT(mutate_scan(scratch, {"--kind", "store", "--min-score", "67"}),
              Exits(1, "below --min-score 67"));
}

// With 6 for 7, only a length of 6 goes past the end, and a longer array before it leaves room.
TEST(Mutate, KillsAnOverrunOfMemoryThatIsKeptBetweenCalls) {
  const Scratch scratch;
  scratch.write("k.cu", R"(#include <cstdint>
// assay: --only batch=1 --only length=1..64
__global__ void scan(uint32_t* out, const uint32_t* in, volatile uint32_t* kept, size_t length) {
  if (length >= 7) kept[6] = 0;
  uint32_t sum = 0;
  for (size_t i = 0; i != length; sum += in[i++]) out[i] = sum;
}
extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t, size_t length) {
  static uint32_t* kept;
  static size_t room;
  if (length > room) {
    cudaFree(kept);
    cudaMalloc(&kept, (room = length) * sizeof *kept);
  }
  scan<<<1, 1>>>(out, in, kept, length);
})");
  const Result result = scratch.assay({"mutate", "k.cu", "--kind", "constant", "--mutants", "all"});
  EXPECT_THAT(result, Exits(0, "out-of-bounds"));
  EXPECT_THAT(result.out, Not(HasSubstr("setp")));
}

TEST(Mutate, DrawsTheSameSampleOnAnyNumberOfCores) {
  const Scratch scratch;
  const Result alone = mutate_scan(scratch, {"--mutants", "12", "--jobs", "1"});
  EXPECT_THAT(alone.out,
              AllOf(ContainsRegex("of 12 mutants .*a sample of"), Not(HasSubstr("could not run"))));
  EXPECT_EQ(mutate_scan(scratch, {"--mutants", "12", "--jobs", "3"}).out, alone.out);
}

TEST(Mutate, GivesNoScoreWhereItWouldMeanNothing) {
  const Scratch scratch;
  std::string source = read_file(kCountedScan);
  scratch.write("k.cu", source.replace(source.find("i + 1"), 5, "i"));
  EXPECT_THAT(scratch.assay({"mutate", "k.cu", "--depth", "quick"}),
              Exits(1, "fails with no fault planted: mismatch"));
  EXPECT_THAT(mutate_scan(scratch, {"--kind", "fence"}), Exits(3, "no mutant to run"));
  EXPECT_THAT(mutate_scan(scratch, {"--mutants", "0"}), Exits(2, "'0'"));
  EXPECT_THAT(mutate_scan(scratch, {"--min-score", "high"}), Exits(2, "'high'"));
  EXPECT_THAT(mutate_scan(scratch, {"--backend", "gpu"}), Exits(2, "emulator"));
}

}  // namespace
}  // namespace assay::e2e
