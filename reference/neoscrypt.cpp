#include "neoscrypt.h"

#include <algorithm>
#include <numeric>

#include "blake2s.h"
#include "require.h"
#include "scrypt.h"

namespace assay::reference {
namespace {

// 256 bytes, with every index taken modulo 256.
class Ring {
 public:
  explicit Ring(ByteView repeated) {
    for (std::size_t i = 0; i < bytes_.size(); ++i) bytes_[i] = repeated[i % repeated.size()];
  }

  std::uint8_t& operator[](std::size_t i) { return bytes_[i % bytes_.size()]; }

  template <std::size_t length>
  std::array<std::uint8_t, length> window(std::size_t start) {
    std::array<std::uint8_t, length> bytes;
    for (std::size_t i = 0; i < length; ++i) bytes[i] = (*this)[start + i];
    return bytes;
  }

 private:
  std::array<std::uint8_t, 256> bytes_;
};

}  // namespace

Bytes fastkdf(ByteView password, ByteView salt, std::size_t out_length, Trace* trace) {
  require_at_least("password_length", password.size(), 64);
  require_at_least("salt_length", salt.size(), 32);
  require_range("out_length", out_length, 1, 256);
  Trace* const rounds = for_rounds(trace);
  Ring A(password);
  Ring B(salt);
  std::uint32_t p = 0;
  std::vector<std::uint32_t> pointers;
  for (unsigned iteration = 1; iteration <= 32; ++iteration) {
    const Trace::Scope scope(rounds, "iteration", iteration);
    const Bytes d = blake2s(A.window<64>(p), {.key = B.window<32>(p)}, rounds);
    p = std::accumulate(d.begin(), d.end(), 0U) % 256;
    for (std::size_t i = 0; i < d.size(); ++i) B[p + i] ^= d[i];
    pointers.push_back(p);
  }
  if (trace != nullptr) trace->numbers("pointers", pointers);

  Bytes output(out_length);
  for (std::size_t i = 0; i < out_length; ++i) output[i] = B[p + i] ^ A[i];
  return output;
}

Bytes neoscrypt(ByteView header, Trace* trace) {
  require_range("the header's length", header.size(), 80, 80);
  Trace* const rounds = for_rounds(trace);
  const auto kdf = [&](std::string_view label, ByteView salt, std::size_t length) {
    const Trace::Scope scope(rounds, label);
    return fastkdf(header, salt, length, rounds);
  };
  const auto smix = [&](std::string_view label, Core core, std::span<const Block> X) {
    const Trace::Scope scope(rounds, label);
    return ro_mix(X, 128, core, rounds);
  };

  const std::vector<Block> K = to_blocks(kdf("first FastKDF", header, 256));
  if (trace != nullptr) trace->checkpoint("first_kdf", words_of(K));
  std::vector<Block> Z = smix("ChaCha SMix", {Core::chacha, 20}, K);
  if (trace != nullptr) trace->checkpoint("chacha_smix", words_of(Z));
  const std::vector<Block> S = smix("Salsa SMix", {Core::salsa, 20}, K);
  if (trace != nullptr) trace->checkpoint("salsa_smix", words_of(S));
  std::ranges::transform(Z, S, Z.begin(), xor_blocks);
  Bytes output = kdf("second FastKDF", to_bytes(words_of(Z)), 32);
  if (trace != nullptr) trace->checkpoint("output", to_words<std::uint32_t>(output));
  return output;
}

}  // namespace assay::reference
