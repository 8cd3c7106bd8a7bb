#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace assay {

inline constexpr std::uint64_t kUnbounded = std::numeric_limits<std::uint64_t>::max();

// Sizes come from users, and one that wrapped round would pass for a small one.
constexpr std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > kUnbounded / b ? kUnbounded : a * b;
}

// The values from `min` to `max` that are multiples of `step`, and powers of two if so marked.
struct Domain {
  std::uint64_t min = 0;
  std::uint64_t max = kUnbounded;
  std::uint64_t step = 1;
  bool powers_of_two = false;

  bool contains(std::uint64_t value) const { return at_least(value) == value; }
  std::optional<std::uint64_t> at_least(std::uint64_t value) const;
  std::optional<std::uint64_t> at_most(std::uint64_t value) const;
  bool operator==(const Domain&) const = default;
};

// "1 to 32", "a power of two, at least 2".
std::string describe(const Domain& domain);

// Reads "80", "0..64", "32..", "pow2:4..1024" or "32..4096/32". Throws UsageError.
Domain parse_domain(std::string_view text);

}  // namespace assay
