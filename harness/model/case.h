#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/bytes.h"

namespace assay {

// An entry point's size arguments, by name.
using Sizes = std::map<std::string, std::uint64_t, std::less<>>;

// What generated input bytes look like. Saved failures depend on each one's number and bytes, so
// a new pattern gets a new name at the end. With `distinct`, item i is input number `seed + i` of
// distinct_word().
enum class Fill { random, zeros, ones, high_bits, counting, extremes, distinct };

// One call of an entry point, small enough to save: sizes, and a seed or bytes.
struct Case {
  std::string purpose;  // the fault that it is for, or the source of a known answer
  Sizes sizes;
  std::uint64_t seed = 0;
  Fill fill = Fill::random;
  // How many distinct items the batch draws from, in the order of pool_item(). 0: all differ.
  std::uint64_t pool = 0;
  // Inputs given as bytes instead of a seed, by argument: the pool's items back to back.
  std::map<std::string, Bytes, std::less<>> inputs;
  // A vector file's answers for the pool's items. They are used instead of the reference.
  std::optional<Bytes> expected;
  // Only a few blocks of each launch are emulated, and only what they determine is compared.
  bool sample_blocks = false;
  // Where each of the pool's known answers comes from. Only messages use it.
  std::vector<std::string> item_purposes;
  // For buffers that are slices of larger ones: how many bytes come before each.
  Sizes offsets;

  bool operator==(const Case&) const = default;
};

}  // namespace assay
