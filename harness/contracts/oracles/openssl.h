#pragma once

#include <memory>
#include <optional>
#include <string>

#include "harness/contracts/oracles/operands.h"

struct evp_md_st;

// An empty optional means that OpenSSL cannot judge those operands.
namespace assay::openssl {

struct Digest {
  std::string name;                    // ours: "sha512_256"
  std::string title;                   // OpenSSL's: "SHA2-512/256"
  std::vector<std::string> spellings;  // its names, as lower-case letters and digits alone
  std::uint64_t block_bytes = 0;
  std::uint64_t out_bytes = 0;
  bool extendable = false;
  std::shared_ptr<evp_md_st> method;

  // These throw CannotRun if OpenSSL refuses.
  Bytes hash(ByteView message, std::uint64_t out_length) const;
  Bytes hmac(ByteView key, ByteView message) const;
  Bytes pbkdf2(ByteView password, ByteView salt, std::uint64_t iterations,
               std::uint64_t out_length) const;
};

// Every digest of the installed providers, by name.
const std::vector<Digest>& digests();
// By any of its names, whatever their case and punctuation. Null if there is none.
const Digest* find_digest(std::string_view spelling);

std::optional<Bytes> blake2s(const Blake2Operands& operands);
std::optional<Bytes> blake2b(const Blake2Operands& operands);
std::optional<Bytes> scrypt(const ScryptOperands& operands);
std::optional<Bytes> chacha_core(ByteView block, std::uint64_t rounds);

}  // namespace assay::openssl
