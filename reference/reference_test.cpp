// One published value for each reference, the shape of the stages, and every rejected parameter.
// All the committed known answers are checked by the tests of harness/vectors.
#include <gmock/gmock.h>
#include <sodium.h>

#include <numeric>

#include "reference/blake2s.h"
#include "reference/lyra2.h"
#include "reference/neoscrypt.h"
#include "reference/primitives.h"
#include "reference/scan.h"
#include "reference/scrypt.h"
#include "reference/search.h"
#include "reference/sha256.h"

namespace assay::reference {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Not;
using testing::StrEq;
using testing::ThrowsMessage;

std::string hex(ByteView bytes) {
  std::string text(2 * bytes.size() + 1, 0);
  return sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
}

Bytes ascii(std::string_view text) { return {text.begin(), text.end()}; }

Bytes counting(std::size_t length) {
  Bytes bytes(length);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

std::vector<std::string> names(const Trace& trace) {
  std::vector<std::string> all;
  for (const Stage& stage : trace.stages()) all.push_back(stage.name);
  return all;
}

const Stage& stage_named(const Trace& trace, const std::string& name) {
  const std::vector<std::string> all = names(trace);
  return trace.stages().at(std::ranges::find(all, name) - all.begin());
}

auto Rejects(const char* message) { return ThrowsMessage<std::invalid_argument>(StrEq(message)); }

TEST(Blake2s, GivesThePublishedDigests) {
  EXPECT_EQ(hex(blake2s(ascii("abc"))),
            "508c5e8c327c14e2e1a72ba34eeb452f37458b209ed63a294d999b4c86675982");
  EXPECT_EQ(hex(blake2s(counting(64), {.key = counting(32)})),
            "8975b0577fd35566d750b362b0897a26c399136df07bababbde6203ff2954ed4");
  EXPECT_EQ(hex(blake2s({}, {.out_length = 1})), "a1");
}

TEST(Blake2s, ReportsEachRoundOfEachBlock) {
  Trace trace(Detail::rounds);
  const Bytes digest = blake2s(counting(65), {}, &trace);
  ASSERT_EQ(trace.stages().size(), 22);
  EXPECT_EQ(trace.stages()[5].name, "block 1, round 6");
  EXPECT_EQ(trace.stages().back().name, "block 2, chaining value");
  EXPECT_EQ(trace.stages().back().value, digest);
  EXPECT_EQ(digest, blake2s(counting(65)));
}

TEST(Scrypt, GivesTheFirstVectorOfRfc7914) {
  EXPECT_EQ(hex(scrypt({}, {}, {16, 1, 1}, 16)), "77d6576238657b203b19ca42c18a0497");
}

TEST(RoMix, ReportsTheCheckpointsOfComputeGold) {
  std::vector<std::uint32_t> words(32);
  std::iota(words.begin(), words.end(), 0);
  Trace trace;
  ro_mix(to_blocks(to_bytes(words)), 1024, kSalsa20_8, &trace);
  EXPECT_THAT(names(trace), ElementsAre("v_1", "v_last", "v_sha256", "x_after_fill",
                                        "first_indices", "last_index", "output"));
  EXPECT_EQ(hex(stage_named(trace, "v_sha256").value),
            "8db3c14d4053303f16baa07c071c393abcc1b900f34e1a33490d7af391cb3f39");
  EXPECT_THAT(stage_named(trace, "first_indices").words(),
              ElementsAre(68, 484, 392, 857, 970, 30, 48, 969));
  EXPECT_THAT(hex(stage_named(trace, "output").value),
              testing::StartsWith("161a22bec72fd8e6c275b5464e208d12"));
}

TEST(Scrypt, KeepsTheCheckpointsOfItsPartsForWhenRoundsAreWanted) {
  Trace checkpoints;
  Trace rounds(Detail::rounds);
  EXPECT_EQ(scrypt_pow(counting(80), 2, &checkpoints), scrypt_pow(counting(80), 2, &rounds));
  EXPECT_THAT(names(checkpoints), ElementsAre("romix_input", "romix_output", "digest"));
  EXPECT_THAT(names(rounds), IsSupersetOf({"first PBKDF2, long key, block 2, round 64",
                                           "romix_input", "ROMix, fill 2, block 1, round 8",
                                           "ROMix, mix 1, block 2, sum", "digest"}));
  EXPECT_THAT(names(rounds), Not(Contains("ROMix, v_sha256")));
}

TEST(Lyra2, GivesEachCoinsValue) {
  const auto coin = [](Lyra2Variant variant) {
    return hex(lyra2(counting(32), counting(32), coin_parameters(variant)));
  };
  EXPECT_EQ(coin(Lyra2Variant::re),
            "fddf739a771a507ea5df07eec9b5e02e694f027417da298d1995787eb6d143a3");
  EXPECT_EQ(coin(Lyra2Variant::rev2),
            "6e30062cecbe4c53612da9305a36d7e89ca9983efcf86498596d1751e718aa73");
  EXPECT_EQ(coin(Lyra2Variant::rev3),
            "cfa8a5994fc3d6316df06f125eba351c7c1af93196c216238cc5c536e74cf2d1");
  EXPECT_EQ(coin(Lyra2Variant::z),
            "7bf350a4ca416352e2a4ff6d77d2b07aec78e1f4a4044f3752bff2b77f00d456");
}

TEST(Lyra2, ReportsEveryRoundAsWideWords) {
  Trace trace(Detail::rounds);
  lyra2(counting(32), counting(32), {}, &trace);
  EXPECT_EQ(std::ranges::count(trace.stages(), false, &Stage::checkpoint), 24 + 16 + 16 + 12);
  EXPECT_EQ(stage_named(trace, "wandering, pass 1, row 3, column 3").words(),
            stage_named(trace, "after_wandering").words());
  EXPECT_EQ(stage_named(trace, "after_setup").word_bytes, 8);
  EXPECT_THAT(stage_named(trace, "wandering_rows").words(), ElementsAre(2, 3, 2, 0));
}

TEST(NeoScrypt, GivesTheSameValueTracedOrNot) {
  Trace trace(Detail::rounds);
  EXPECT_EQ(hex(neoscrypt(Bytes(80))),
            "2c400aba7b67aae2eb8afe32a31303b43a5b2ad884badd97c7984e6b7e3b2c7b");
  EXPECT_EQ(neoscrypt(Bytes(80), &trace), neoscrypt(Bytes(80)));
  EXPECT_THAT(names(trace),
              IsSupersetOf({"first FastKDF, iteration 32, block 2, round 10", "first_kdf",
                            "ChaCha SMix, mix 128, block 4, round 20", "salsa_smix"}));
}

// OpenSSL judges only states that start with the constants. HChaCha20 shows half of any state.
TEST(ChachaCore, AgreesWithHChaCha20) {
  Bytes in = sha256(ascii("left"));
  append(in, sha256(ascii("right")));
  Bytes half(32);
  crypto_core_hchacha20(half.data(), &in[48], &in[16], in.data());
  const Block block = to_blocks(in).front();
  const Block out = chacha_core(block, 20);
  std::vector<std::uint32_t> before_addition;
  for (const int i : {0, 1, 2, 3, 12, 13, 14, 15}) before_addition.push_back(out[i] - block[i]);
  EXPECT_EQ(to_bytes(before_addition), half);
}

TEST(ExclusiveScan, StartsEachArrayAfreshAndWraps) {
  std::vector<std::uint32_t> words = {3, 1, 7, 0, 0xffffffff, 2, 0x80000000, 0x80000000};
  exclusive_scan(words, words, 4);
  EXPECT_THAT(words, ElementsAre(0, 3, 4, 11, 0, 0xffffffff, 1, 0x80000001));
}

TEST(Search, WrapsAndReportsNoncesAsCounted) {
  const auto nonce_as_top_word = [](ByteView header) {
    Bytes hash(28);
    append(hash, header.last(4));
    return hash;
  };
  Bytes target(32);
  target[28] = 1;
  EXPECT_THAT(search(nonce_as_top_word, Bytes(80), target, {0xfffffffe, 5, false}),
              ElementsAre(0, 1));
  EXPECT_THAT(search(nonce_as_top_word, Bytes(80), target, {0x00ffffff, 3, true}),
              ElementsAre(0x01000000));
}

TEST(Search, ExpandsNBits) {
  Bytes header(80);
  store_le<std::uint32_t>(&header[72], 0x1e0ffff0);
  EXPECT_EQ(hex(target_of(header)), std::string(54, '0') + "f0ff0f0000");
}

TEST(Primitives, TakeRotationCountsModuloTheWidth) {
  const auto left = [](std::uint32_t n) {
    return to_words<std::uint32_t>(
        primitives::rotate_left<std::uint32_t>(to_bytes(std::array{0x12345678U, n})));
  };
  EXPECT_THAT(left(0), ElementsAre(0x12345678));
  EXPECT_THAT(left(31), ElementsAre(0x091a2b3c));
  EXPECT_THAT(left(36), ElementsAre(0x23456781));
  const Bytes wide = primitives::rotate_right<std::uint64_t>(
      to_bytes(std::array<std::uint64_t, 2>{0x0123456789abcdef, 68}));
  EXPECT_THAT(to_words<std::uint64_t>(wide), ElementsAre(0xf0123456789abcde));
}

TEST(Primitives, KeepLanesApart) {
  EXPECT_EQ(hex(primitives::add_lanes<std::uint8_t>(Bytes{0xff, 0, 1, 1})), "0001");
  EXPECT_EQ(hex(primitives::swap_lane_bytes<std::uint32_t>(counting(8))), "0302010007060504");
  EXPECT_EQ(hex(primitives::load<1, 8>(counting(5))), "0102030400000000");
  const Bytes exchanged =
      primitives::exchange_lanes(to_bytes(std::array{10U, 11U, 12U, 13U, 3U, 3U, 4U, 9U}));
  EXPECT_THAT(to_words<std::uint32_t>(exchanged), ElementsAre(13, 13, 10, 11));
}

TEST(References, NameARejectedParameterAndItsRange) {
  EXPECT_THAT([] { blake2s({}, {.key = Bytes(33)}); },
              Rejects("key_length must be 0 to 32, not 33"));
  EXPECT_THAT([] { blake2s({}, {.out_length = 0}); }, Rejects("out_length must be 1 to 32, not 0"));
  EXPECT_THAT([] { blake2s({}, {.salt = Bytes(9)}); },
              Rejects("salt_length must be 0 to 8, not 9"));
  EXPECT_THAT([] { pbkdf2_hmac_sha256({}, {}, 0, 1); },
              Rejects("iterations must be at least 1, not 0"));
  EXPECT_THAT([] { salsa_core({}, 7); },
              Rejects("rounds must be a multiple of 2, at least 2, not 7"));
  EXPECT_THAT([] { scrypt({}, {}, {.n = 3}, 1); },
              Rejects("n must be a power of two, 2 to 4294967296, not 3"));
  EXPECT_THAT(
      [] {
        scrypt({}, {}, {2, 1 << 15, 1 << 15}, 1);
      },
      Rejects("r * p must be 1 to 1073741823, not 1073741824"));
  EXPECT_THAT([] { fastkdf(Bytes(63), Bytes(32), 1); },
              Rejects("password_length must be at least 64, not 63"));
  EXPECT_THAT([] { fastkdf(Bytes(64), Bytes(31), 1); },
              Rejects("salt_length must be at least 32, not 31"));
  EXPECT_THAT([] { fastkdf(Bytes(64), Bytes(32), 257); },
              Rejects("out_length must be 1 to 256, not 257"));
  EXPECT_THAT([] { neoscrypt(Bytes(79)); }, Rejects("the header's length must be 80, not 79"));
  EXPECT_THAT([] { lyra2({}, {}, {.rows = 3}); }, Rejects("rows must be 4 to 4294967295, not 3"));
  EXPECT_THAT(
      [] { lyra2(Bytes(16), {}, {.variant = Lyra2Variant::re, .cols = 1}); },
      Rejects("rows * cols must be at least 6 for a password and salt of this length, not 4"));
}

}  // namespace
}  // namespace assay::reference
