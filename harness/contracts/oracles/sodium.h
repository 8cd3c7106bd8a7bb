#pragma once

#include <optional>

#include "harness/contracts/oracles/operands.h"

// An empty optional means that libsodium cannot judge those operands.
namespace assay::sodium {

// SHA-256 or SHA-512, by the digest's length.
Bytes sha2(ByteView message, std::uint64_t out_length);
Bytes hmac_sha256(ByteView key, ByteView message);
Bytes blake2b(const Blake2Operands& operands);
std::optional<Bytes> scrypt(const ScryptOperands& operands);
std::optional<Bytes> salsa_core(ByteView block, std::uint64_t rounds);

// The library has no ROMix, so this is one with r = 1 around its Salsa20/8 core.
Bytes ro_mix(ByteView block, std::uint64_t n);

}  // namespace assay::sodium
