#pragma once

#include "harness/contracts/algorithms/arguments.h"
#include "harness/contracts/oracles/openssl.h"

// One function for each family of contracts. registry.cpp lists them.
namespace assay {

std::vector<Contract> blake2_contracts();
std::vector<Contract> core_contracts();
std::vector<Contract> scrypt_contracts();
std::vector<Contract> lyra2_contracts();
std::vector<Contract> neoscrypt_contracts();
std::vector<Contract> scan_contracts();
std::vector<Contract> primitive_contracts();

// A search over the 80-byte headers of `hash`, which must outlive it.
Contract search_contract(const Contract& hash, std::string_view mined_header_hex = {});

// The digest itself, and for an extendable one its form with an `out_length`.
std::vector<Contract> digest_contracts(const openssl::Digest& digest);
// HMAC and PBKDF2 over the digest.
std::vector<Contract> mac_contracts(const openssl::Digest& digest);

}  // namespace assay
