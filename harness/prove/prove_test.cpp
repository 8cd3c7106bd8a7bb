#include <gmock/gmock.h>

#include "harness/e2e/kernels.h"
#include "harness/e2e/test_support.h"
#include "harness/prove/sizes.h"

namespace assay::e2e {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;

Result prove(const Scratch& scratch, Words words) {
  words.insert(words.end(), {"--depth", "quick", "--backend", "emulator", "--cc", "90"});
  return scratch.reported("prove", words);
}

Words on_words(const std::string& algorithm, Words more = {}) {
  more.insert(more.end(), {project_file("harness/prove/testdata/words.cu"), "--filter", algorithm,
                           "--reference", project_file("harness/prove/testdata/words.cpp")});
  return more;
}

Words chosen_sizes(const std::string& algorithm, const Words& only) {
  const Contract& contract = contract_named(algorithm);
  std::vector<SizeFilter> filters;
  for (const std::string& filter : only) filters.push_back(parse_size_filter(filter));
  Words all;
  for (const Sizes& sizes : prove::sizes_to_prove(contract, filters, filters))
    all.push_back(describe(contract, sizes));
  return all;
}

TEST(Sizes, AreAroundTheEdgesUnlessTheyAreNamed) {
  EXPECT_THAT(chosen_sizes("sha256", {}),
              IsSupersetOf({"count=1 length=0", "count=1 length=55", "count=1 length=56",
                            "count=1 length=64", "count=1 length=65"}));
  EXPECT_THAT(chosen_sizes("sha256", {"length=3,9", "count=2"}),
              testing::UnorderedElementsAre("count=2 length=3", "count=2 length=9"));
  EXPECT_THAT(chosen_sizes("sha256", {"length=0..200", "count=1"}), testing::SizeIs(201));
}

TEST(Sizes, AreListedAsSets) {
  std::vector<Sizes> all = {{{"count", 1}, {"length", 80}}, {{"count", 4}, {"length", 80}}};
  for (const std::uint64_t length : {0, 1, 63, 64, 65, 66})
    all.push_back({{"count", 1}, {"length", length}});
  EXPECT_THAT(prove::describe_all(contract_named("sha256"), all),
              ElementsAre("count=1 length=0,1,63..66,80", "count=4 length=80"));
}

TEST(Prove, NamesItsSizesAndWhatItTrustsInEveryFormat) {
  const Scratch scratch;
  const Result result =
      prove(scratch, {project_file("kernels/blake2s/tuned.cu"), "--only", "count=2", "--junit",
                      "r.xml", "--html", "r.html", "--markdown", "r.md"});
  EXPECT_THAT(result, AllOf(Exits(0, "1 proved"), Exits(0, "trusts the reference")));
  EXPECT_THAT(result.report.results.at(0).proof->proved, ElementsAre("count=2 length=80"));
  for (const char* file : {"r.xml", "r.html", "r.md"})
    EXPECT_THAT(scratch.read(file), AllOf(HasSubstr("proved"), HasSubstr("length=80"))) << file;
}

TEST(Prove, TakesLanesAndBarriersOnEachSchedulingRuleAndInShards) {
  const Scratch scratch;
  for (const std::string shard : {"1", "2"}) {
    EXPECT_THAT(
        scratch.assay({"prove", project_file("kernels/scan/warp.cu"), "--depth", "quick",
                       "--backend", "emulator", "--cc", "61,90", "--only", "batch=2", "--only",
                       "length=300", "--shard", shard + "/2", "--json", shard + ".json"}),
        Exits(0, "1 proved"));
  }
  EXPECT_THAT(scratch.assay({"merge", "1.json", "2.json"}), Exits(0, "2 proved"));
}

TEST(Prove, KeepsToTheInputsThatPrepareAllows) {
  EXPECT_THAT(prove(Scratch(), on_words("modular_sum", {"--only", "count=1"})),
              Exits(0, "1 proved"));
}

TEST(Prove, ReplaysAndSavesACounterexampleThatACheckMisses) {
  const Scratch scratch;
  EXPECT_THAT(quick_check(scratch, on_words("mixed")), PassesCleanly());
  const Result result = prove(scratch, on_words("mixed"));
  EXPECT_THAT(result, AllOf(FailsWith(Kind::mismatch), Exits(1, "counterexample")));
  EXPECT_THAT(scratch.assay({"replay", saved_file_of(result)}), Exits(1, "came back"));
}

TEST(Prove, GivesTheLineAndTheReasonOfWhatItCannotProve) {
  const Result result = prove(Scratch(), on_words("low_byte"));
  EXPECT_THAT(result, Exits(3, "1 not proved"));
  EXPECT_THAT(result.out, ContainsRegex("words.cu:[0-9]+: .*no meaning for 'cvt"));
  EXPECT_THAT(result.report.results.at(0).proof->proved, IsEmpty());
}

TEST(Prove, TakesATrustedKernelButNeedsACleanCheck) {
  const Scratch scratch;
  scratch.write("k.cu", kRightOrder + kSwap);
  scratch.write("wrong.cu", kWrongOrder + kSwap);
  scratch.write("plain.cu",
                replaced(kSwap, "__byte_perm(in[i], 0, ORDER)",
                         "in[i] << 24 | (in[i] & 0xff00) << 8 | (in[i] >> 8 & 0xff00) | "
                         "in[i] >> 24"));
  EXPECT_THAT(prove(scratch, {"k.cu", "--reference", "plain.cu"}), Exits(0, "equal to plain.cu"));
  const Result wrong = prove(scratch, {"wrong.cu", "--no-shrink"});
  EXPECT_THAT(wrong, FailsWith(Kind::mismatch));
  EXPECT_FALSE(wrong.report.results.at(0).proof);
  EXPECT_THAT(scratch.assay({"prove", "k.cu", "--backend", "gpu"}), Exits(2, "emulator"));
}

TEST(SolvedInputs, MeetTheConstantThatAValueIsTestedAgainst) {
  const Result result = Scratch().check(on_words("mixed", {"--cc", "90", "--no-shrink"}));
  EXPECT_THAT(result, AllOf(FailsWith(Kind::mismatch), Exits(1, "inputs solved for")));
  EXPECT_GT(result.report.results.at(0).goals.all, 0);
  EXPECT_THAT(Scratch().check(on_words("modular_sum", {"--cc", "90"})), PassesCleanly());
}

TEST(SolvedInputs, TravelInABundleAndOtherwiseNeedTheSolver) {
  const Scratch scratch;
  Words build = on_words("mixed", {"build", "--cc", "90", "-o", "bundle"});
  ASSERT_THAT(scratch.assay(build), Exits(0));
  // Beside these two there is no assay-solver.
  std::filesystem::create_directories(scratch.path() / "a/b/c");
  for (const char* program : {"assay", "assay-worker"})
    std::filesystem::copy(program_path().parent_path() / program, scratch.path() / "a/b/c");
  std::filesystem::create_directory_symlink(program_path().parent_path() / "share",
                                            scratch.path() / "a/b/c/share");
  const auto without_solver = [&](Words words) {
    words.insert(words.begin(), scratch.path() / "a/b/c/assay");
    words.insert(words.end(), {"--backend", "emulator", "--no-shrink"});
    return scratch.execute(words);
  };
  EXPECT_THAT(without_solver({"check", "--bundle", "bundle"}), Exits(1, "inputs solved for"));
  EXPECT_THAT(without_solver(on_words("low_byte", {"check", "--cc", "90", "--only", "count=2"})),
              Exits(3, "install"));
}

TEST(Survivors, AreProvedToChangeNothingOrGivenAnInput) {
  const Scratch scratch;
  // The test is always true, so a mutant of it fails for one input or for none.
  scratch.write(
      "k.cu", replaced(kRightOrder + kSwap, "if (i < count)",
                       "if (i < count && (in[i] * in[i] & 3) + (in[i] * 0x9e3779b1 == 77) != 3)"));
  const Result result = scratch.assay({"mutate", "k.cu", "--depth", "quick", "--only", "count=1",
                                       "--kind", "constant", "--json", "m.json"});
  EXPECT_THAT(result, Exits(0, "proved to change nothing at count=1"));
  EXPECT_THAT(result.out, ContainsRegex("fails primitive_byte_swap_u32 at count=1 in=[0-9a-f]{8}"));
  EXPECT_THAT(scratch.read("m.json"), HasSubstr(R"("result": "fails")"));
}

}  // namespace
}  // namespace assay::e2e
