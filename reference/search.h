#pragma once

#include <functional>

#include "words.h"

// Proof of work: which nonces make an 80-byte header hash to at most a target.
namespace assay::reference {

struct NonceRange {
  std::uint32_t first = 0;
  std::uint64_t count = 1;  // they wrap at 2^32
  bool swap = false;        // the nonce is stored big-endian
};

// The header with the nonce in bytes 76 to 79.
Bytes with_nonce(ByteView header, std::uint32_t nonce, bool swap);

// Both are 256-bit little-endian numbers, of which the top `bits` are compared.
bool meets_target(ByteView hash, ByteView target, unsigned bits = 256);

// The target that the header's own nBits field, bytes 72 to 75, stands for.
Bytes target_of(ByteView header);

// The winners, in the order tried.
std::vector<std::uint32_t> search(const std::function<Bytes(ByteView)>& hash, ByteView header,
                                  ByteView target, const NonceRange& nonces);

}  // namespace assay::reference
