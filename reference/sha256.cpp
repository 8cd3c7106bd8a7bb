#include "sha256.h"

#include <algorithm>
#include <bit>

#include "require.h"

namespace assay::reference {
namespace {

// Section 4.2.2.
constexpr std::array<std::uint32_t, 64> kRoundWords = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

// A hash in progress. A copy carries on from the same point, which HMAC's two keys rely on.
class Sha256 {
 public:
  static constexpr std::size_t kBlockBytes = 64;

  Sha256& update(ByteView bytes, Trace* trace) {
    while (!bytes.empty()) {
      const std::size_t used = length_ % kBlockBytes;
      const std::size_t taken = std::min(bytes.size(), kBlockBytes - used);
      std::ranges::copy(bytes.first(taken), block_.begin() + used);
      bytes = bytes.subspan(taken);
      length_ += taken;
      if (length_ % kBlockBytes == 0) compress(trace);
    }
    return *this;
  }

  // Section 5.1.1: a one bit, zeros, and the length in bits.
  Bytes finish(Trace* trace) {
    std::array<std::uint8_t, kBlockBytes + 8> padding{0x80};
    const std::size_t before_length = kBlockBytes - (length_ + 8) % kBlockBytes;
    store_le(&padding[before_length], byte_swap(8 * length_));
    update(ByteView(padding).first(before_length + 8), trace);
    State digest;
    std::ranges::transform(H_, digest.begin(), byte_swap<std::uint32_t>);
    return to_bytes(digest);
  }

 private:
  using State = std::array<std::uint32_t, 8>;
  using Schedule = std::array<std::uint32_t, 64>;

  // Section 6.2.2, step 1.
  Schedule schedule() const {
    using std::rotr;
    Schedule W;
    for (int t = 0; t < 16; ++t) W[t] = byte_swap(load_le<std::uint32_t>(&block_[4 * t]));
    for (int t = 16; t < 64; ++t) {
      const std::uint32_t sigma0 = rotr(W[t - 15], 7) ^ rotr(W[t - 15], 18) ^ W[t - 15] >> 3;
      const std::uint32_t sigma1 = rotr(W[t - 2], 17) ^ rotr(W[t - 2], 19) ^ W[t - 2] >> 10;
      W[t] = sigma1 + W[t - 7] + sigma0 + W[t - 16];
    }
    return W;
  }

  // Steps 2 to 4.
  void compress(Trace* trace) {
    using std::rotr;
    const Trace::Scope scope(trace, "block", length_ / kBlockBytes);
    const Schedule W = schedule();
    const State last = with_round_reports(trace, [&](auto report) {
      State s = H_;
#pragma GCC unroll 8
      for (unsigned t = 0; t < 64; ++t) {
        const auto [a, b, c, d, e, f, g, h] = s;
        const std::uint32_t ch = (e & f) ^ (~e & g);
        const std::uint32_t maj = (a & b) ^ (a & c) ^ (b & c);
        const std::uint32_t T1 =
            h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ch + kRoundWords[t] + W[t];
        const std::uint32_t T2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + maj;
        s = {T1 + T2, a, b, c, d + T1, e, f, g};
        report(t + 1, std::array{s[0], s[4]});  // the other six words only move
      }
      return s;
    });
    for (int i = 0; i < 8; ++i) H_[i] += last[i];
    if (trace != nullptr) trace->state("chaining value", H_);
  }

  State H_ = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
              0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  std::array<std::uint8_t, kBlockBytes> block_{};
  std::uint64_t length_ = 0;
};

class Hmac {
 public:
  Hmac(ByteView key, Trace* trace) {
    Bytes K(key.begin(), key.end());
    if (K.size() > Sha256::kBlockBytes) {
      const Trace::Scope scope(trace, "long key");
      K = sha256(key, trace);
    }
    K.resize(Sha256::kBlockBytes);
    inner_ = keyed(K, 0x36, "inner key", trace);
    outer_ = keyed(K, 0x5c, "outer key", trace);
  }

  Hmac& update(ByteView message, Trace* trace) {
    const Trace::Scope scope(trace, "inner hash");
    inner_.update(message, trace);
    return *this;
  }

  Bytes finish(Trace* trace) {
    const Bytes inner = [&] {
      const Trace::Scope scope(trace, "inner hash");
      return inner_.finish(trace);
    }();
    const Trace::Scope scope(trace, "outer hash");
    return outer_.update(inner, trace).finish(trace);
  }

 private:
  static Sha256 keyed(Bytes K, std::uint8_t pad, std::string_view label, Trace* trace) {
    const Trace::Scope scope(trace, label);
    for (std::uint8_t& byte : K) byte ^= pad;
    return Sha256().update(K, trace);
  }

  Sha256 inner_;
  Sha256 outer_;
};

}  // namespace

Bytes sha256(ByteView message, Trace* trace) {
  trace = for_rounds(trace);
  return Sha256().update(message, trace).finish(trace);
}

Bytes hmac_sha256(ByteView key, ByteView message, Trace* trace) {
  trace = for_rounds(trace);
  return Hmac(key, trace).update(message, trace).finish(trace);
}

Bytes pbkdf2_hmac_sha256(ByteView password, ByteView salt, std::uint64_t iterations,
                         std::uint64_t out_length, Trace* trace) {
  require_at_least("iterations", iterations, 1);
  require_range("out_length", out_length, 1, 32 * std::uint64_t{0xffffffff});
  trace = for_rounds(trace);
  const Hmac keyed(password, trace);
  const Hmac salted = Hmac(keyed).update(salt, trace);
  Bytes DK;
  for (std::uint32_t i = 1; DK.size() < out_length; ++i) {
    const Trace::Scope part(trace, "part", i);
    Bytes U = Hmac(salted).update(to_bytes(std::array{byte_swap(i)}), trace).finish(trace);
    Bytes T = U;
    for (std::uint64_t c = 2; c <= iterations; ++c) {
      const Trace::Scope iteration(trace, "iteration", c);
      U = Hmac(keyed).update(U, trace).finish(trace);
      for (std::size_t k = 0; k < T.size(); ++k) T[k] ^= U[k];
    }
    append(DK, T);
  }
  DK.resize(out_length);
  return DK;
}

}  // namespace assay::reference
