#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

namespace assay {

// SplitMix64's output function.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// The seed of the `index`th independent stream below `seed`.
constexpr std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t index) {
  return mix_bits(mix_bits(seed) + (index + 1) * 0x9e3779b97f4a7c15);
}

// A word of the `number`th of a run of inputs that have `bits` bits, or 64 if they have more. The
// first word is a bijection of the number, so 2^bits inputs in a row all differ.
constexpr std::uint64_t distinct_word(std::uint64_t number, std::uint32_t word, unsigned bits) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits);
  std::uint64_t x = (number + word * 0x9e3779b97f4a7c15) & mask;
  x = (x ^ x >> (bits / 2 - 2)) * (0xbf58476d1ce4e5b9 + 2 * std::uint64_t{word}) & mask;
  x = (x ^ x >> (bits / 2 - 1)) * 0x94d049bb133111eb & mask;
  return x ^ x >> bits / 2;
}

// SplitMix64. The standard distributions differ between libraries, and a seed must give the same
// cases on every machine.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }
  constexpr std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  template <class T>
  constexpr T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  constexpr void fill(std::span<std::uint8_t> bytes) {
    // Whole words apart, so that the compiler stores each at once.
    for (; bytes.size() >= 8; bytes = bytes.subspan(8)) spell(next(), bytes.first<8>());
    if (!bytes.empty()) spell(next(), bytes);
  }

 private:
  template <std::size_t Size>
  static constexpr void spell(std::uint64_t word, std::span<std::uint8_t, Size> bytes) {
    for (std::size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = static_cast<std::uint8_t>(word >> 8 * i);
  }

  std::uint64_t state_;
};

}  // namespace assay
