#include "harness/contracts/cases.h"

#include <gmock/gmock.h>

#include <set>

#include "harness/contracts/cases/budget.h"
#include "harness/contracts/compare.h"
#include "harness/contracts/winners.h"

namespace assay {
namespace {

using testing::Contains;
using testing::Each;
using testing::Ge;
using testing::Gt;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::ThrowsMessage;

constexpr std::uint64_t kCardThreads = 132 * 2048;

CaseRequest on_card(Depth depth, std::uint64_t free_gib = 78) {
  return {.depth = depth,
          .target = Target::gpu,
          .gpu_threads = kCardThreads,
          .gpu_free_bytes = free_gib << 30};
}

CaseRequest within(const std::vector<std::string>& filters, CaseRequest request = {}) {
  for (const std::string& filter : filters) request.only.push_back(parse_size_filter(filter));
  return request;
}

std::vector<Case> cases_for(std::string_view algorithm, const CaseRequest& request = {}) {
  return generate_cases(contract_named(algorithm), request);
}

// The values of a size in the cases whose outputs are compared.
std::set<std::uint64_t> values_of(const std::vector<Case>& cases, const std::string& size) {
  std::set<std::uint64_t> values;
  for (const Case& test_case : cases) {
    if (!test_case.sample_blocks) values.insert(test_case.sizes.at(size));
  }
  return values;
}

std::vector<std::uint64_t> from_to(std::uint64_t first, std::uint64_t last) {
  std::vector<std::uint64_t> values;
  while (first <= last) values.push_back(first++);
  return values;
}

Case answer_for(std::string_view algorithm, Item item) {
  const Contract& contract = contract_named(algorithm);
  item = complete_item(contract, item);
  return known_answer(contract, item, compute(contract, item).outputs, "a known answer");
}

bool is_answer(const Case& test_case) { return test_case.expected.has_value(); }

TEST(Cases, HoldEveryLengthThroughTwoBlocksAndAByte) {
  const std::vector<Case> keyed = cases_for("blake2s_keyed");
  EXPECT_THAT(values_of(keyed, "length"), IsSupersetOf(from_to(0, 129)));
  EXPECT_THAT(values_of(keyed, "key_length"), testing::ElementsAreArray(from_to(0, 32)));
  EXPECT_THAT(values_of(keyed, "out_length"), testing::ElementsAreArray(from_to(1, 32)));
  EXPECT_THAT(values_of(cases_for("sha3_256"), "length"), IsSupersetOf(from_to(0, 273)));
  EXPECT_THAT(values_of(cases_for("fastkdf"), "salt_length"), IsSupersetOf(from_to(32, 257)));
}

TEST(Cases, PassWarpBlockAndSixteenBitEdges) {
  const std::vector<Case> hashes = cases_for("blake2s");
  EXPECT_THAT(values_of(hashes, "count"), IsSupersetOf({1, 31, 32, 33, 255, 256, 257, 1024, 1025}));
  EXPECT_THAT(values_of(hashes, "count"), Contains(Gt(65535)));
  EXPECT_THAT(values_of(hashes, "length"), Contains(Gt(65536)));
  const std::vector<Case> scans = cases_for("exclusive_scan");
  EXPECT_THAT(values_of(scans, "length"), IsSupersetOf({1, 33, 1023, 1024, 1025, 4097, 65537}));
  EXPECT_THAT(values_of(scans, "length"), Contains(Gt(1 << 20)));
  EXPECT_THAT(values_of(scans, "batch"), Contains(Gt(65535)));
  EXPECT_THAT(values_of(cases_for("scrypt_core"), "n"), IsSupersetOf({2, 4, 512, 1024, 2048}));
}

TEST(Cases, OfACostlyHashStillFillSeveralBlocksAndSampleAHugeBatch) {
  const std::vector<Case> cases = cases_for("neoscrypt");
  EXPECT_THAT(values_of(cases, "count"), Contains(Gt(256)));
  EXPECT_TRUE(std::ranges::any_of(
      cases, [](const Case& c) { return c.sample_blocks && c.sizes.at("count") > 16384; }));
}

TEST(Cases, ReachTheBatchAtWhichACoinsScratchOffsetWraps) {
  for (const auto& [algorithm, least_scratch] : {std::pair("scrypt_core", 128 << 10),
                                                 {"scrypt_pow_search", 128 << 10},
                                                 {"neoscrypt", 32 << 10},
                                                 {"lyra2_rev2", 1536},
                                                 {"lyra2_z", 6144}}) {
    const auto wraps = [bytes = std::uint64_t(least_scratch)](const Case& c) {
      const bool has_coins_cost = !c.sizes.contains("n") || c.sizes.at("n") == 1024;
      return has_coins_cost && c.sizes.at("count") * bytes > std::uint64_t{1} << 32;
    };
    EXPECT_TRUE(std::ranges::any_of(cases_for(algorithm), wraps)) << algorithm;
  }
}

TEST(Cases, EndAScratchpadWithEveryEvenTail) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Contract& contract = contract_named("scrypt_core");
    std::set<std::uint64_t> tails;
    for (const Case& test_case : generate_cases(contract, {.seed = seed})) {
      if (test_case.sizes.at("n") == 1024) tails.insert(test_case.sizes.at("count") % 8);
    }
    EXPECT_THAT(tails, IsSupersetOf({2, 4, 6})) << seed;
  }
}

TEST(Cases, OfTheDebugBuildReachASecondWarpUnlessTheHashIsCostly) {
  const CaseRequest debug{.target = Target::emulator_debug_build};
  EXPECT_THAT(values_of(cases_for("lyra2_z", debug), "count"), Contains(33));
  EXPECT_THAT(values_of(cases_for("neoscrypt", debug), "count"), testing::ElementsAre(5));
}

TEST(Cases, EndWithASmallCallMadeTwiceWithOtherData) {
  const Contract& contract = contract_named("neoscrypt");
  std::vector<Case> cases = generate_cases(contract, {});
  ASSERT_TRUE(cases.back().sample_blocks);
  while (cases.back().sample_blocks) cases.pop_back();
  const auto last = cases.rbegin();
  EXPECT_EQ(last[0].sizes, last[1].sizes);
  EXPECT_NE(item_of(contract, last[0], 0), item_of(contract, last[1], 0));
  EXPECT_GT(last[2].sizes.at("count"), last[1].sizes.at("count"));
}

TEST(Cases, KeepNearTheirBudgetsForEveryEntryPoint) {
  for (const Contract* contract : all_contracts()) {
    if (!contract->has_entry_point) continue;
    for (const CaseRequest& request : {CaseRequest{.depth = Depth::quick}, CaseRequest{},
                                       CaseRequest{.target = Target::emulator_debug_build}}) {
      const Budget budget(*contract, request);
      double seconds = 0, sampled_seconds = 0;
      for (const Case& test_case : generate_cases(*contract, request))
        (test_case.sample_blocks ? sampled_seconds : seconds) += budget.seconds(test_case);
      EXPECT_LT(sampled_seconds, 2 * budget.total_seconds()) << contract->name;
      EXPECT_GT(seconds, 0) << contract->name;
      EXPECT_LT(seconds, 1.6 * budget.total_seconds() + 0.1) << contract->name;
    }
  }
}

TEST(Cases, OnAGpuFillTheCardWithinItsMemory) {
  EXPECT_THAT(values_of(cases_for("blake2s", on_card(Depth::standard)), "count"),
              Contains(Ge(3 * kCardThreads)));
  EXPECT_THAT(values_of(cases_for("neoscrypt", on_card(Depth::standard)), "count"),
              Contains(Ge(65536)));
  EXPECT_THAT(values_of(cases_for("neoscrypt", on_card(Depth::deep, 2)), "count"),
              Each(testing::Le((1 << 30) / 65536)));
  EXPECT_THAT(values_of(cases_for("blake2s", on_card(Depth::deep)), "count"),
              Contains(Gt(1 << 27)));
  EXPECT_THAT(values_of(cases_for("blake2s", on_card(Depth::deep, 8)), "count"),
              Each(testing::Lt(1 << 27)));
}

TEST(Cases, DependOnTheSeedAlone) {
  EXPECT_EQ(cases_for("blake2s_search"), cases_for("blake2s_search"));
  EXPECT_NE(cases_for("blake2s"), cases_for("blake2s", {.seed = 2}));
}

TEST(Cases, KeepTheirDataWhenTheyShrink) {
  const Contract& contract = contract_named("blake2s");
  const Bytes longer =
      item_of(contract, {.sizes = {{"count", 9}, {"length", 70}}, .seed = 5}, 2).inputs.at("in");
  const Call call = make_call(contract, {.sizes = {{"count", 3}, {"length", 33}}, .seed = 5});
  EXPECT_TRUE(
      std::ranges::equal(ByteView(call.arguments[1].data).subspan(66), ByteView(longer).first(33)));
}

TEST(Filters, HaveCasesMadeInsideThem) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> examples = {
      {"blake2s", {"length=80", "count=32..4096/32"}},
      {"blake2s", {"length=1000..2000,5000", "length=0../8"}},
      {"blake2s", {"count*length=4096"}},
      {"exclusive_scan", {"length=pow2:4..1024", "batch*length=1024..67108864/1024"}},
      {"exclusive_scan", {"length=pow2:2048..262144", "batch*length=..67108864"}},
      {"exclusive_scan", {"batch*length=1009"}},
      {"scrypt_pow_search", {"n=1024", "count=64../64", "swap_nonce=1"}}};
  for (const auto& [algorithm, filters] : examples) {
    for (const CaseRequest& base :
         {CaseRequest{.depth = Depth::quick}, CaseRequest{}, on_card(Depth::standard)}) {
      const CaseRequest request = within(filters, base);
      const std::vector<Case> cases = cases_for(algorithm, request);
      EXPECT_FALSE(cases.empty()) << filters.front();
      for (const Case& test_case : cases)
        EXPECT_TRUE(allows(request.only, test_case.sizes)) << filters.front();
    }
  }
}

TEST(Filters, HaveTheirEndsAndFirstValuesTried) {
  const auto lengths =
      values_of(cases_for("blake2s", within({"length=1000..2000,5000"})), "length");
  EXPECT_THAT(lengths, IsSupersetOf(from_to(1000, 1129)));
  EXPECT_THAT(lengths, IsSupersetOf({2000, 5000}));
  EXPECT_THAT(
      values_of(cases_for("exclusive_scan", within({"length=pow2:2048..262144"})), "length"),
      testing::SizeIs(8));
}

TEST(Filters, ThatShareNoValueLeaveNoCase) {
  EXPECT_THAT(cases_for("blake2s", within({"length=pow2:1..", "length=0../3", "length=1.."})),
              IsEmpty());
  EXPECT_THAT(cases_for("scrypt_core", within({"n=1000"})), IsEmpty());
  EXPECT_THROW(VectorCases(contract_named("scrypt_core"), 1, within({"n=1000"}).only), UsageError);
}

TEST(Filters, SayWhatIsWrongWithThem) {
  for (const auto& [text, cause] :
       std::map<std::string, std::string>{{"length", "SIZE=SET"},
                                          {"=3", "not the name"},
                                          {"a*a=4", "twice"},
                                          {"a=9..3", "holds no value"},
                                          {"a=1,,2", "not a whole number"},
                                          {"a=1..9/0", "step"}}) {
    const auto parse = [&written = text] { parse_size_filter(written); };
    EXPECT_THAT(parse, ThrowsMessage<UsageError>(
                           testing::AllOf(HasSubstr("--only " + text), HasSubstr(cause))));
  }
}

TEST(KnownAnswers, AreAllRunInBatchesThatTheFiltersAllow) {
  const Contract& contract = contract_named("blake2s");
  for (const char* counts : {"count=1..", "count=64../64", "count=1..3"}) {
    CaseRequest request = within({counts, "length=1..9"}, {.depth = Depth::quick});
    for (std::uint8_t i = 0; i < 100; ++i)
      request.known_answers.push_back(answer_for("blake2s", {{}, {{"in", Bytes(i % 2, i)}}}));
    std::set<Bytes> run;
    for (Case test_case : generate_cases(contract, request)) {
      if (!is_answer(test_case)) continue;
      EXPECT_TRUE(allows(request.only, test_case.sizes));
      for (const Item& item : items_of(contract, test_case)) run.insert(item.inputs.at("in"));
      const Expected from_file = expected_outputs(contract, test_case, {}, 1);
      test_case.expected.reset();
      EXPECT_EQ(from_file.outputs, expected_outputs(contract, test_case, {}, 1).outputs);
    }
    EXPECT_EQ(run.size(), 50) << counts;
  }
}

TEST(KnownAnswers, AtTheCoinsParametersRunAtEveryDepth) {
  CaseRequest request{.depth = Depth::quick};
  for (const std::uint64_t n : {16384, 1024})
    request.builtin_answers.push_back(answer_for("scrypt_pow", {{{"n", n}}, {{"in", Bytes(80)}}}));
  std::vector<Case> cases = cases_for("scrypt_pow", request);
  std::erase_if(cases, std::not_fn(is_answer));
  EXPECT_THAT(values_of(cases, "n"), testing::ElementsAre(1024));
}

TEST(SearchCases, FindTheRealNonceOfAMinedHeaderAtEveryDepth) {
  for (const auto& [name, nonce] :
       {std::pair("scrypt_pow_search", 2084524493U), std::pair("neoscrypt_search", 0x1561caU)}) {
    const Contract& search = contract_named(name);
    const std::vector<Case> cases =
        generate_cases(search, within({"count=64../64"}, {.depth = Depth::quick}));
    const auto mined = std::ranges::find_if(
        cases, [](const Case& c) { return c.purpose.ends_with("mined header"); });
    ASSERT_NE(mined, cases.end());
    EXPECT_EQ(expected_outputs(search, *mined, {}, 2).outputs.front(), encode_winners({nonce}));
  }
}

TEST(SearchCases, AreMadeFromTheAnswersOfTheHash) {
  const Contract& search = contract_named("blake2s_search");
  const Bytes header = reference::with_nonce(Bytes(80, 0xee), 0x12345678, false);
  const std::vector<Case> cases = generate_cases(
      search,
      {.depth = Depth::quick, .builtin_answers = {answer_for("blake2s", {{}, {{"in", header}}})}});
  const auto found = std::ranges::find(cases, "a known answer", &Case::purpose);
  ASSERT_NE(found, cases.end());
  EXPECT_THAT(*decode_winners(expected_outputs(search, *found, {}, 1).outputs.front()),
              Contains(0x12345678));
}

TEST(VectorFileCases, HoldEveryRotationCountAndAreToppedUpToACount) {
  const Contract& contract = contract_named("primitive_rotl64");
  const VectorCases cases(contract, 1, {}, 200);
  std::set<std::uint64_t> counts;
  std::set<Bytes> distinct;
  for (std::uint64_t i = 0; i < cases.size(); ++i) {
    const Bytes in = item_of(contract, cases.at(i), 0).inputs.at("in");
    counts.insert(reference::load_le<std::uint64_t>(&in[8]));
    distinct.insert(in);
  }
  EXPECT_THAT(counts, IsSupersetOf(from_to(0, 65)));
  EXPECT_EQ(distinct.size(), 200);
}

}  // namespace
}  // namespace assay
