#include "harness/model/files.h"
#include "harness/testing/matchers.h"

namespace assay::e2e {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string kCountedScan = ASSAY_SOURCE_DIR "/harness/probes/testdata/counted_scan.cu";

// One of each algorithm. ci/measure-divergence runs all fifty.
TEST(FirstDivergence, NamesTheStageOfSeededFaults) {
  const Scratch scratch;
  const std::string script = ASSAY_SOURCE_DIR "/ci/measure-divergence";
  EXPECT_THAT(
      scratch.execute({script, ".", "10", "20", "34", "49"}, {"ASSAY=" + program_path().string()}),
      Exits(0, "of 4 faults: 4 right, 0 wrong"));
  EXPECT_THAT(
      scratch.read("10/report.txt"),
      AllOf(ContainsRegex("round 7 differs; last right value at blake2s/compress.cuh:[0-9]+"),
            ContainsRegex("the lines that run next: blake2s/compress.cuh:[0-9]+")));
}

TEST(FirstDivergence, BlamesNoStageForAFaultOutsideTheHash) {
  const Scratch scratch;
  scratch.write("k.cu", "#include \"" ASSAY_SOURCE_DIR
                        "/kernels/blake2s/hash.cuh\""
                        R"(
    __global__ void hash(uint32_t* out, const uint8_t* in, size_t length) {
      const auto digest = kernels::blake2s::hash({in + blockIdx.x * length, length});
      for (int i = 0; i < 8; ++i) out[8 * blockIdx.x + i] = digest[7 - i];
    }
    extern "C" void assay_blake2s(uint32_t* out, const uint8_t* in, size_t count, size_t length) {
      hash<<<count, 1>>>(out, in, length);
    })");
  EXPECT_THAT(
      scratch.check({"k.cu", "--cc", "90", "--depth", "quick", "--fail-fast"}),
      Exits(1, "first divergence: every stage matches, and the right result was in registers"));
}

TEST(Coverage, JoinsCapabilitiesAndNamesTheLinesThatNoCaseRan) {
  const Scratch scratch;
  const Result result =
      scratch.check({kCountedScan, "--cc", "61,90", "--depth", "quick", "--coverage", "c.info"});
  EXPECT_THAT(result, PassesCleanly());
  EXPECT_THAT(result.report.notes, testing::Contains("no case ran " + kCountedScan + ":15"));
  EXPECT_THAT(scratch.read("c.info"),
              AllOf(testing::StartsWith("TN:\nSF:" + kCountedScan + "\n"), HasSubstr("DA:15,0\n"),
                    ContainsRegex("DA:18,[1-9]"), ContainsRegex("DA:20,[1-9]"),
                    Not(HasSubstr("DA:28,")), testing::EndsWith("end_of_record\n")));
}

TEST(Coverage, IsRefusedWhereItCannotBeHad) {
  const Scratch scratch;
  EXPECT_THAT(scratch.check({kCountedScan, "--backend", "gpu", "--coverage", "c.info"}),
              Exits(2, "needs the emulator"));
  EXPECT_THAT(scratch.check({kCountedScan, "--coverage", "missing/c.info"}),
              Exits(2, "missing/c.info"));
}

Result mutate_scan(const Scratch& scratch, Words words) {
  words.insert(words.begin(), {"mutate", kCountedScan, "--depth", "quick", "--json", "m.json"});
  return scratch.assay(words);
}

TEST(Mutate, KillsWhatTakesAwayOrderingByTheCheckers) {
  EXPECT_THAT(
      mutate_scan(Scratch(), {"--kind", "barrier", "--kind", "atomic", "--min-score", "100"}),
      AllOf(Exits(0, "(100.0%)"), Exits(0, "killed by lockstep")));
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
