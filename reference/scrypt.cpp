#include "scrypt.h"

#include <algorithm>
#include <bit>
#include <memory>

#include "require.h"
#include "sha256.h"

namespace assay::reference {
namespace {

void check_n(std::uint64_t N) {
  if (N < 2 || N > std::uint64_t{1} << 32 || !std::has_single_bit(N)) {
    reject("n", N, "a power of two, 2 to 4294967296");
  }
}

void check_blocks(std::span<const Block> B) {
  if (B.empty() || B.size() % 2 != 0) {
    reject("the length of B", 64 * B.size(), "a multiple of 128, at least 128");
  }
}

// Writes to `out`, which is not B, so that ROMix's loops allocate nothing.
void block_mix_steps(std::span<Block> out, std::span<const Block> B, Core core, Trace* trace) {
  const std::size_t r = B.size() / 2;
  Block X = B.back();                        // Step 1
  for (std::size_t i = 0; i < 2 * r; ++i) {  // Step 2
    const Trace::Scope scope(trace, "block", i + 1);
    X = core(xor_blocks(X, B[i]), trace);
    out[i / 2 + i % 2 * r] = X;  // Step 3: the even blocks, then the odd ones
    if (trace != nullptr) trace->state("sum", X);
  }
}

// The same steps for the usual case, compiled with its core inlined.
[[gnu::flatten]] void plain_block_mix(std::span<Block> out, std::span<const Block> B) {
  block_mix_steps(out, B, kSalsa20_8, nullptr);
}

void block_mix_to(std::span<Block> out, std::span<const Block> B, Core core, Trace* trace) {
  if (core == kSalsa20_8 && trace == nullptr) return plain_block_mix(out, B);
  block_mix_steps(out, B, core, trace);
}

void report_fill(Trace& trace, std::span<const Block> V, std::span<const Block> X) {
  trace.checkpoint("v_1", words_of(V.subspan(X.size(), X.size())));
  trace.checkpoint("v_last", words_of(V.last(X.size())));
  // No kernel computes this digest, so it has no place among the states that kernels are held to.
  if (trace.detail() == Detail::checkpoints) {
    trace.checkpoint("v_sha256", sha256(to_bytes(words_of(V))));
  }
  trace.checkpoint("x_after_fill", words_of(X));
}

}  // namespace

std::vector<Block> block_mix(std::span<const Block> B, Core core, Trace* trace) {
  check_blocks(B);
  std::vector<Block> out(B.size());
  block_mix_to(out, B, core, for_rounds(trace));
  return out;
}

std::vector<Block> ro_mix_in(std::span<Block> V, std::span<const Block> B, Core core,
                             Trace* trace) {
  check_blocks(B);
  const std::uint64_t N = V.size() / B.size();
  check_n(N);
  Trace* const rounds = for_rounds(trace);
  const auto entry = [&](std::uint64_t i) { return V.subspan(i * B.size(), B.size()); };

  std::vector<Block> X(B.begin(), B.end());  // Step 1
  for (std::uint64_t i = 0; i < N; ++i) {    // Step 2
    const Trace::Scope scope(rounds, "fill", i + 1);
    std::ranges::copy(X, entry(i).begin());
    block_mix_to(X, entry(i), core, rounds);
  }
  if (trace != nullptr) report_fill(*trace, V, X);

  std::vector<Block> T(B.size());
  std::vector<std::uint32_t> first_indices;
  std::uint32_t j = 0;
  for (std::uint64_t i = 0; i < N; ++i) {  // Step 3
    const Trace::Scope scope(rounds, "mix", i + 1);
    j = X.back()[0] & (N - 1);  // Integerify(X) mod N
    if (i < 8) first_indices.push_back(j);
    std::ranges::transform(X, entry(j), T.begin(), xor_blocks);
    block_mix_to(X, T, core, rounds);
  }
  if (trace != nullptr) {
    trace->numbers("first_indices", first_indices);
    trace->numbers("last_index", {j});
    trace->checkpoint("output", words_of(X));
  }
  return X;  // Step 4
}

std::vector<Block> ro_mix(std::span<const Block> B, std::uint64_t N, Core core, Trace* trace) {
  check_n(N);
  const std::size_t blocks = N * B.size();
  const auto V = std::make_unique_for_overwrite<Block[]>(blocks);
  return ro_mix_in({V.get(), blocks}, B, core, trace);
}

void check_scrypt_cost(const ScryptCost& cost) {
  constexpr std::uint64_t kMost = (1 << 30) - 1;
  check_n(cost.n);
  require_range("r", cost.r, 1, kMost);
  require_range("p", cost.p, 1, kMost);
  require_range("r * p", cost.r * cost.p, 1, kMost);
}

Bytes scrypt(ByteView password, ByteView salt, const ScryptCost& cost, std::uint64_t out_length,
             Trace* trace) {
  check_scrypt_cost(cost);
  require_range("out_length", out_length, 1, 32 * std::uint64_t{0xffffffff});
  Trace* const rounds = for_rounds(trace);
  const auto pbkdf2 = [&](std::string_view label, ByteView its_salt, std::uint64_t length) {
    const Trace::Scope scope(rounds, label);
    return pbkdf2_hmac_sha256(password, its_salt, 1, length, rounds);
  };

  std::vector<Block> B = to_blocks(pbkdf2("first PBKDF2", salt, 128 * cost.r * cost.p));  // Step 1
  if (trace != nullptr) trace->checkpoint("romix_input", words_of(B));
  for (std::uint64_t i = 0; i < cost.p; ++i) {  // Step 2
    const Trace::Scope scope(rounds, cost.p == 1 ? "ROMix" : Trace::numbered("ROMix", i + 1));
    const std::span B_i = std::span(B).subspan(2 * cost.r * i, 2 * cost.r);
    std::ranges::copy(ro_mix(B_i, cost.n, kSalsa20_8, rounds), B_i.begin());
  }
  if (trace != nullptr) trace->checkpoint("romix_output", words_of(B));
  Bytes DK = pbkdf2("second PBKDF2", to_bytes(words_of(B)), out_length);  // Step 3
  if (trace != nullptr) trace->checkpoint("digest", DK);
  return DK;
}

Bytes scrypt_pow(ByteView header, std::uint64_t n, Trace* trace) {
  require_range("the header's length", header.size(), 80, 80);
  return scrypt(header, header, {.n = n}, 32, trace);
}

}  // namespace assay::reference
