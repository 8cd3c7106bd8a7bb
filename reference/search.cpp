#include "search.h"

#include "require.h"

namespace assay::reference {

Bytes with_nonce(ByteView header, std::uint32_t nonce, bool swap) {
  require_range("the header's length", header.size(), 80, 80);
  Bytes result(header.begin(), header.end());
  store_le(&result[76], swap ? byte_swap(nonce) : nonce);
  return result;
}

bool meets_target(ByteView hash, ByteView target, unsigned bits) {
  require_range("the hash's length", hash.size(), 32, 32);
  require_range("the target's length", target.size(), 32, 32);
  require_range("bits", bits, 1, 256);
  for (unsigned i = 256; i-- > 256 - bits;) {
    const int hash_bit = hash[i / 8] >> i % 8 & 1;
    const int target_bit = target[i / 8] >> i % 8 & 1;
    if (hash_bit != target_bit) return hash_bit < target_bit;
  }
  return true;
}

Bytes target_of(ByteView header) {
  require_range("the header's length", header.size(), 80, 80);
  const std::uint32_t mantissa = load_le<std::uint32_t>(&header[72]) & 0x7fffff;
  const int exponent = header[75];
  require_range("the exponent of nBits", exponent, 0, 32);
  Bytes target(32);
  for (int i = 0; i < 3; ++i) {
    if (exponent - 3 + i >= 0) target[exponent - 3 + i] = std::uint8_t(mantissa >> 8 * i);
  }
  return target;
}

std::vector<std::uint32_t> search(const std::function<Bytes(ByteView)>& hash, ByteView header,
                                  ByteView target, const NonceRange& nonces) {
  require_range("count", nonces.count, 1, 0xffffffff);
  std::vector<std::uint32_t> winners;
  for (std::uint64_t i = 0; i < nonces.count; ++i) {
    const auto nonce = std::uint32_t(nonces.first + i);
    if (meets_target(hash(with_nonce(header, nonce, nonces.swap)), target))
      winners.push_back(nonce);
  }
  return winners;
}

}  // namespace assay::reference
