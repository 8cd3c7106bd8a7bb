#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <numeric>

#include "harness/contracts/contract.h"
#include "reference/blake2b.h"
#include "reference/sha3.h"
#include "reference/sha512.h"
#include "reference/words.h"

namespace assay {
namespace {

// RapidCheck reads its seed from the environment, where a developer can set another.
template <class Property>
bool holds(Property property) {
  setenv("RC_PARAMS", "seed=1 max_success=150", 0);
  return rc::check(property);
}

Item arbitrary_item(const Contract& contract) {
  Item item;
  for (const SizeArgument* size : contract.sizes()) {
    const std::uint64_t reach = size->kind == SizeKind::parameter ? 20 : 3 * size->block + 40;
    const std::uint64_t most =
        size->kind == SizeKind::batch ? 1 : std::min(size->domain.max, reach);
    const auto drawn =
        *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(size->domain.min, most + 1));
    item.sizes[size->name] = size->domain.at_most(drawn).value();
  }
  for (const BufferArgument* input : contract.inputs()) {
    const auto byte = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>());
    item.inputs[input->name] = *rc::gen::container<Bytes>(input->item_bytes(item.sizes), byte);
  }
  // OpenSSL's ChaCha20 has its constants built in.
  if (contract.name == "chacha_core") {
    std::ranges::copy(std::string_view("expand 32-byte k"), item.inputs["in"].begin());
    item.sizes["rounds"] = 20;
  }
  return complete_item(contract, item);
}

// Counts the items that each oracle judged.
bool agrees_with_oracles(const Contract& contract, std::map<std::string, int>& judged) {
  return holds([&] {
    const Item item = arbitrary_item(contract);
    const Bytes ours = compute(contract, item).outputs.front();
    for (const OracleAnswer& answer : ask_oracles(contract, item)) {
      ++judged[answer.oracle];
      RC_ASSERT(to_hex(answer.output) == to_hex(ours));
    }
  });
}

class Oracles : public testing::TestWithParam<const char*> {};

TEST_P(Oracles, AgreeWithTheReference) {
  const Contract& contract = contract_named(GetParam());
  std::map<std::string, int> judged;
  ASSERT_FALSE(contract.oracles.empty());
  EXPECT_TRUE(agrees_with_oracles(contract, judged));
  for (const Oracle& oracle : contract.oracles) EXPECT_GE(judged[oracle.name], 20) << oracle.name;
}

INSTANTIATE_TEST_SUITE_P(Each, Oracles,
                         testing::Values("blake2s", "blake2s_keyed", "blake2s_general",
                                         "blake2b_keyed", "blake2b_general", "sha256", "sha512",
                                         "blake2s256", "blake2b512", "hmac_sha256",
                                         "pbkdf2_hmac_sha256", "salsa_core", "chacha_core",
                                         "scrypt_core", "scrypt_pow", "scrypt"),
                         [](const auto& test) { return test.param; });

TEST(OracleProperty, FailsForAReferenceThatIsWrongOnlyOnLongMessages) {
  Contract faulty = contract_named("sha256");
  faulty.reference = builtin_reference(
      [right = *builtin_function(faulty)](const Item& item, reference::Trace* trace) {
        Bytes digest = right(item, trace);
        if (item.sizes.at("length") > 128) digest.back() ^= 1;
        return digest;
      });
  std::map<std::string, int> judged;
  EXPECT_FALSE(agrees_with_oracles(faulty, judged));
}

// OpenSSL judges these in a check, and ours stand in for it in a proof and on a GPU.
TEST(PortableDigests, AgreeWithOpenSslAtEveryLengthThroughThreeBlocks) {
  for (Bytes in; in.size() <= 3 * 168 + 1; in.push_back(std::uint8_t(mix_bits(in.size())))) {
    const auto by_openssl = [&](const std::string& name, const Sizes& sizes = {}) {
      const Contract& contract = contract_named(name);
      EXPECT_EQ(reference_name(contract), "OpenSSL");
      return compute(contract, complete_item(contract, {sizes, {{"in", in}}})).outputs.front();
    };
    ASSERT_EQ(reference::sha384(in), by_openssl("sha384")) << in.size();
    ASSERT_EQ(reference::sha512(in), by_openssl("sha512")) << in.size();
    ASSERT_EQ(reference::blake2b(in), by_openssl("blake2b512")) << in.size();
    for (const unsigned bits : {224, 256, 384, 512})
      ASSERT_EQ(reference::sha3(in, bits), by_openssl("sha3_" + std::to_string(bits))) << in.size();
    for (const unsigned bits : {128, 256}) {
      ASSERT_EQ(
          reference::shake(in, bits, in.size() + 1),
          by_openssl("shake" + std::to_string(bits) + "_xof", {{"out_length", in.size() + 1}}))
          << in.size();
    }
  }
}

TEST(PortableDigests, KeyedBlake2bAgreesWithLibsodium) {
  const Contract& keyed = contract_named("blake2b_keyed");
  EXPECT_TRUE(holds([&] {
    const Item item = arbitrary_item(keyed);
    RC_ASSERT(reference::blake2b(item.inputs.at("in"), item.inputs.at("key"),
                                 item.sizes.at("out_length")) ==
              compute(keyed, item).outputs.front());
  }));
}

TEST(ScanReference, AgreesWithTheStandardLibrary) {
  const Contract& scan = contract_named("exclusive_scan");
  EXPECT_TRUE(holds([&] {
    const Item item = arbitrary_item(scan);
    std::vector words = reference::to_words<std::uint32_t>(item.inputs.at("in"));
    std::vector<std::uint32_t> sums(words.size());
    std::exclusive_scan(words.begin(), words.end(), sums.begin(), 0U);
    RC_ASSERT(compute(scan, item).outputs.front() == reference::to_bytes(sums));
  }));
}

TEST(OracleRefusal, IsNoDisagreement) {
  const Contract& pow = contract_named("scrypt_pow");
  const Item item = complete_item(pow, {{{"n", 65536}}, {{"in", Bytes(80)}}});
  const std::vector<OracleAnswer> answers = ask_oracles(pow, item);
  ASSERT_EQ(answers.size(), 1);
  EXPECT_EQ(answers[0].oracle, "libsodium");
  EXPECT_EQ(answers[0].output, compute(pow, item).outputs.front());
}

}  // namespace
}  // namespace assay
