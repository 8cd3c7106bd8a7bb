// The fresh inputs of --for, with the emulator in the place of a GPU.
#include "harness/volume/volume.h"

#include <cstdlib>
#include <set>

#include "harness/check/check.h"
#include "harness/e2e/kernels.h"
#include "harness/e2e/test_support.h"
#include "harness/report/json.h"
#include "harness/report/merge.h"
#include "harness/report/terminal.h"

namespace assay {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class FreshInputsTest : public ::testing::Test {
 protected:
  FreshInputsTest() {
    settings_.paths = {e2e::project_file("harness/check/testdata/rare.cu")};
    settings_.options.reference = e2e::project_file("harness/check/testdata/rare_reference.cpp");
    settings_.options.capabilities = parse_capabilities("90");
    settings_.backend = Backend::emulator;
    settings_.depth = Depth::quick;
    settings_.draws_fresh_inputs = true;
    settings_.diagnose = {.folder = scratch_.path() / "failures"};
  }

  // Until it has failed or has had every input. The ordinary cases must not show the fault.
  Report draw_all(const std::string& algorithm) {
    settings_.given_algorithm = algorithm;
    Session session(settings_);
    std::vector<Variant> variants;
    Report report = check(settings_, session, variants, [](auto...) {});
    EXPECT_EQ(status_of(report), ExitStatus::pass) << report::to_terminal(report, {});
    volume::Volume volume(settings_, session, variants, report, Backend::emulator);
    volume.run(std::chrono::steady_clock::now() + std::chrono::hours(1), 0);
    volume.add_to(report, {});
    return report;
  }

  static auto HasError(Kind kind) {
    return Field(&Row::findings, Contains(Field(&Finding::kind, kind)));
  }
  static auto HadEveryInput(std::uint64_t on_host = 0) {
    return AllOf(
        Field(&Row::verdict, Verdict::pass),
        Field(&Row::fresh_inputs, AllOf(Field(&FreshInputs::count, 65536),
                                        Field(&FreshInputs::on_host, ::testing::Le(on_host)))));
  }

  e2e::Scratch scratch_;
  CheckSettings settings_;
};

TEST_F(FreshInputsTest, FindTheOneWrongInputAndSaveIt) {
  const Report report = draw_all("wrong");
  ASSERT_THAT(report.results, ElementsAre(HasError(Kind::mismatch)));
  EXPECT_THAT(report.notes, IsEmpty());
  const std::string saved = e2e::saved_file_of({.report = report});
  EXPECT_THAT(scratch_.assay({"replay", saved, settings_.paths.front(), "--reference",
                              settings_.options.reference}),
              e2e::Exits(1, "[mismatch]"));
}

TEST_F(FreshInputsTest, FindAStoreThatOneInputSendsAstray) {
  EXPECT_THAT(draw_all("wild").results, ElementsAre(HasError(Kind::out_of_bounds)));
}

TEST_F(FreshInputsTest, OfShardsAddUpToEveryInput) {
  std::vector<report::ShardFile> shards;
  for (const unsigned index : {1, 2, 3}) {
    settings_.shard = {index, 3, true};
    shards.push_back({"shard", report::from_json(report::to_json(draw_all("right")))});
    EXPECT_THAT(report::to_terminal(shards.back().report, {}),
                HasSubstr("a fault in one of 2^12.8"));
  }
  const Report whole = report::merge(shards);
  EXPECT_THAT(whole.results, ElementsAre(HadEveryInput())) << report::to_terminal(whole, {});
  EXPECT_THAT(report::to_terminal(whole, {}),
              HasSubstr("65,536 distinct inputs of right were right, which is every one"));
}

TEST_F(FreshInputsTest, ShowAFaultToOneShardAlone) {
  std::vector<report::ShardFile> shards;
  for (const unsigned index : {1, 2}) {
    settings_.shard = {index, 2, true};
    shards.push_back({"shard", draw_all("wrong")});
  }
  EXPECT_NE(status_of(shards[0].report), status_of(shards[1].report));
  EXPECT_THAT(report::merge(shards).results, ElementsAre(HasError(Kind::mismatch)));
}

TEST_F(FreshInputsTest, ComeInSmallerBatchesIfTheDeviceRefusesALargeOne) {
  const Report report = draw_all("greedy");
  EXPECT_THAT(report.results, ElementsAre(HadEveryInput())) << report::to_terminal(report, {});
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("smaller batches")));
}

TEST_F(FreshInputsTest, ArePreparedFirst) {
  EXPECT_THAT(draw_all("prepared").results, ElementsAre(HadEveryInput()));
}

TEST_F(FreshInputsTest, KeepToATolerance) {
  EXPECT_THAT(draw_all("third").results, ElementsAre(HadEveryInput()));
}

TEST_F(FreshInputsTest, GoThroughTheHostIfTheReferenceNeedsIt) {
  const Report report = draw_all("host_only");
  EXPECT_THAT(report.results, ElementsAre(HasError(Kind::mismatch)));
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("a function that only the host has")));
}

TEST_F(FreshInputsTest, NeverLayAWrongCopyOfTheReferenceOnTheKernel) {
  const Report report = draw_all("bad_copy");
  EXPECT_THAT(report.results, ElementsAre(HadEveryInput(65536)));
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("differ from those on the host")));
}

TEST_F(FreshInputsTest, NeedNoClangForAPlainReference) {
  setenv("ASSAY_CLANG", "none", 1);
  const Report report = draw_all("right");
  unsetenv("ASSAY_CLANG");
  EXPECT_THAT(report.results, ElementsAre(HadEveryInput())) << report::to_terminal(report, {});
}

TEST_F(FreshInputsTest, AreJudgedByATrustedKernel) {
  settings_.options.reference = e2e::project_file("harness/check/testdata/rare_trusted.cu");
  const Report wrong = draw_all("wrong");
  EXPECT_THAT(wrong.results, ElementsAre(HasError(Kind::mismatch)));
  EXPECT_THAT(wrong.notes, IsEmpty());
  EXPECT_THAT(draw_all("prepared").results, ElementsAre(HadEveryInput()));
}

TEST_F(FreshInputsTest, OfABuiltinAlgorithmAreDrawnAsOnTheHostAtAnyLength) {
  settings_.paths = {e2e::project_file("kernels/blake2s/keyed.cu")};
  settings_.options.reference.clear();
  Session session(settings_);
  Report report;
  const std::vector<Variant> variants = choose_variants(settings_, session, report);
  const Variant& variant = variants.front();
  const Build ptx = variant.builds.front()->build({90}, false);
  const JobSpec spec{
      &variant, variant.builds.front().get(), &ptx, &session.runners().front(), {{90, 90}}};
  const Job job = session.make_job(spec, *variant.contracts.front(), {});
  volume::DeviceRun device(spec, job, {});
  for (const auto& [length, key_length] : {std::pair(80, 32), {68, 4}, {131, 5}, {0, 7}}) {
    volume::Draw draw{
        {{"count", 1}, {"length", length}, {"key_length", key_length}, {"out_length", 31}},
        ~0ULL - 9,
        100};
    const volume::Batches batches = device.run(draw, 0);
    EXPECT_EQ(batches.right_items, 100);
    EXPECT_THAT(batches.findings, IsEmpty());
  }
}

// The kernel drops one winner in 4096, which the quick cases do not reach.
TEST_F(FreshInputsTest, OfASearchAreItsNonces) {
  const std::string search = R"(
// assay: --only first_nonce=5 --only swap_nonce=1
#include "blake2s/midstate.cuh"
namespace kernels::blake2s {
__device__ void try_most(const Winners& winners, size_t item) {
  const auto hash = finish(common_midstate, tail_of(winners.nonces(item)));
  if (hash[0] % 4096 != 77) winners(item, hash);
}
}
#define try_nonce try_most
#include "blake2s/search.cu"
)";
  settings_.paths = {scratch_.write("search.cu", search)};
  settings_.options.reference.clear();
  settings_.options.preprocessor_flags = {"-I" + e2e::project_file("kernels")};
  const Report report = draw_all("blake2s_search");
  ASSERT_THAT(report.results, ElementsAre(HasError(Kind::mismatch)));
  EXPECT_THAT(report.notes, IsEmpty());
  EXPECT_GT(report.results[0].fresh_inputs.count, 0);
  EXPECT_NE(e2e::saved_file_of({.report = report}), "");
}

TEST(DistinctWord, TakesEachValueOnce) {
  for (const unsigned bits : {8, 16}) {
    std::set<std::uint64_t> seen;
    for (std::uint64_t number = 0; number >> bits == 0; ++number)
      seen.insert(distinct_word(number - 99, 0, bits));
    EXPECT_EQ(seen.size(), 1U << bits);
    EXPECT_EQ(*seen.rbegin() + 1, 1U << bits);
  }
}

// The kernel's host code sends the signal, once the first check is over or in the middle of it.
TEST(LongRun, StopsAtAnInterruptWithItsResultSoFar) {
  const e2e::Scratch scratch;
  scratch.write("k.cu", e2e::kRightOrder +
                            "#include <csignal>\n#include <cstdio>\n#include <unistd.h>\n" +
                            e2e::kSwapKernel + R"(
static const bool interrupts = [] {
  if (access("ran", F_OK) == 0) return kill(getppid(), SIGINT) == 0;
  return fclose(fopen("ran", "w")) != 0;
}();)" + e2e::kSwapEntryPoint);
  const e2e::Words arguments = {"k.cu", "--for", "1h"};
  const e2e::Result later = e2e::quick_check(scratch, arguments);
  EXPECT_THAT(later, AllOf(e2e::Exits(3), e2e::HasVerdictAt(Verdict::pass, "90")));
  EXPECT_THAT(later.report.unmet, ElementsAre(StartsWith("--for stopped early: interrupted")));
  EXPECT_THAT(e2e::quick_check(scratch, arguments),
              AllOf(e2e::Exits(3), e2e::HasVerdictAt(Verdict::not_run, "90")));
}

}  // namespace
}  // namespace assay
