#include "harness/solver/candidates.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace assay::solver {

std::optional<std::uint64_t> Candidates::signature(Slice slice, unsigned samples) const {
  const unsigned least_changes = std::min(7U, samples - 3);
  const Value mask = (*graph_)[slice.term].mask >> slice.low & terms::ones(slice.width);
  const auto value_in = [&](unsigned i) { return (*samples_)(slice.term, i) >> slice.low & mask; };
  const Value flip = mask == 1 ? value_in(0) : 0;
  std::uint64_t hash = 0;
  unsigned changes = 0;
  Value last = 0;
  for (unsigned i = 0; i < samples; ++i) {
    const Value value = value_in(i) ^ flip;
    hash = mix_bits(hash + static_cast<std::uint64_t>(value));
    hash += static_cast<std::uint64_t>(value >> 64);
    changes += i > 0 && value != last ? 1 : 0;
    last = value;
  }
  return changes >= least_changes ? std::optional(hash) : std::nullopt;
}

void Candidates::add(Slice slice) {
  constexpr std::ptrdiff_t kMaxAlike = 8;
  // On edge words a kernel may rightly hold a remainder plus the modulus.
  const bool is_remainder = (*graph_)[slice.term].op == Op::remainder;
  has_remainders_ = has_remainders_ || is_remainder;
  if (const auto key =
          signature(slice, is_remainder ? samples_->random_count() : samples_->count())) {
    const auto [first, end] = slices_.equal_range(*key);
    if (std::distance(first, end) < kMaxAlike) {
      slices_.emplace(*key, slice);
    } else {
      // The first and the last version of a value are the likeliest to be wanted.
      std::ranges::max_element(first, end, {}, [](const auto& entry) {
        return entry.second.term;
      })->second = slice;
    }
  }
  if (slice.width <= 32 || (*graph_)[slice.term].op == Op::concat) return;
  const std::uint8_t half = slice.width > 64 ? 64 : 32;
  add({slice.term, slice.low, half});
  add({slice.term, static_cast<std::uint8_t>(slice.low + half),
       static_cast<std::uint8_t>(slice.width - half)});
}

std::vector<Slice> Candidates::like(Slice slice) const {
  std::vector<Slice> found;
  const auto look_up = [&](unsigned samples) {
    const auto key = signature(slice, samples);
    if (!key) return;
    for (auto [at, end] = slices_.equal_range(*key); at != end; ++at) found.push_back(at->second);
  };
  look_up(samples_->count());
  if (has_remainders_) look_up(samples_->random_count());
  const auto place = [](Slice other) { return std::pair(other.term, other.low); };
  std::ranges::sort(found, {}, [&](Slice other) { return std::pair(place(other), other.width); });
  // A wide term of a small value was added with its low half.
  const auto same_place = [&](Slice a, Slice b) { return place(a) == place(b); };
  found.erase(std::unique(found.begin(), found.end(), same_place), found.end());
  return found;
}

}  // namespace assay::solver
