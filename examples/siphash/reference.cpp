// SipHash-2-4 on the host, and the arguments of its entry point.
#include <assay/contract.h>

#include <cstring>
#include <vector>

ASSAY_CONTRACT(siphash) {
  contract.output<uint64_t>("out", "1");
  contract.input<uint64_t>("key", "2");
  contract.input("message", "length");
  contract.count("count");
  contract.length("length", "0..", 8);
}

static uint64_t rotl(uint64_t x, int n) { return x << n | x >> (64 - n); }

static void sip_rounds(uint64_t (&v)[4], int rounds) {
  const auto step = [&](int sum, int term, int bits) {
    v[sum] += v[term];
    v[term] = rotl(v[term], bits) ^ v[sum];
  };
  for (int i = 0; i < rounds; ++i) {
    step(0, 1, 13);
    v[0] = rotl(v[0], 32);
    step(2, 3, 16);
    step(0, 3, 21);
    step(2, 1, 17);
    v[2] = rotl(v[2], 32);
  }
}

static uint64_t siphash(const uint64_t* key, const uint8_t* message, size_t length) {
  uint64_t v[4] = {};
  for (int i = 0; i < 32; ++i) v[i / 8] = v[i / 8] << 8 | "somepseudorandomlygeneratedbytes"[i];
  for (int i = 0; i < 4; ++i) v[i] ^= key[i % 2];

  std::vector<uint64_t> words(length / 8 + 1);
  std::memcpy(words.data(), message, length);
  words.back() |= uint64_t{length % 256} << 56;
  for (const uint64_t m : words) {
    v[3] ^= m;
    sip_rounds(v, 2);
    v[0] ^= m;
  }
  v[2] ^= 0xff;
  sip_rounds(v, 4);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

extern "C" void assay_siphash(uint64_t* out, const uint64_t* key, const uint8_t* message,
                              size_t count, size_t length) {
  for (size_t i = 0; i < count; ++i) out[i] = siphash(key + 2 * i, message + i * length, length);
}
