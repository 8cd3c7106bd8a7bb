#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "harness/contracts/contract.h"

namespace assay::vectors {

inline constexpr std::string_view kOutLength = "out_length";

struct Algorithm {
  const Contract* contract = nullptr;       // null if we lack it
  std::optional<std::uint64_t> out_length;  // if the name gives it, as "BLAKE2b(160)" does
};

// An algorithm as any file or person spells it: "HMACSHA256", "PBKDF2(HMAC(SHA-1))", "id-scrypt".
Algorithm find_algorithm(std::string_view spelling);
// Throws UsageError, which gives the nearest name, if we lack it.
const Contract& algorithm_named(std::string_view spelling);

// The contracts that compute the same function, from the one with the fewest arguments to the one
// with the most. Other people's files say "BLAKE2s" for all of them.
std::vector<const Contract*> family_of(const Contract& contract);
bool same_family(const Contract& a, const Contract& b);

// The same operands for another member of the family, not completed. Nothing if it cannot take
// them, as unkeyed BLAKE2s cannot take a key.
std::optional<Item> recast(const Item& item, const Contract& from, const Contract& to);

// The bytes of a contract's one output, if no argument changes them.
std::optional<std::uint64_t> fixed_out_length(const Contract& contract);

// The argument whose name has this key (see key_of), or null. The batch size is no case's field.
const Argument* argument_with_key(const Contract& contract, std::string_view key);

}  // namespace assay::vectors
