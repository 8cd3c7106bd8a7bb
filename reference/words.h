#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Bytes to words and back. Shifts, unlike casts, mean the same on a host of either byte order.
namespace assay::reference {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

template <class Word>
constexpr Word load_le(const std::uint8_t* bytes) {
  return [&]<std::size_t... i>(std::index_sequence<i...>) {
    return Word(((Word{bytes[i]} << 8 * i) | ...));
  }
  (std::make_index_sequence<sizeof(Word)>());
}

template <class Word>
constexpr void store_le(std::uint8_t* bytes, Word word) {
  [&]<std::size_t... i>(std::index_sequence<i...>) {
    ((bytes[i] = std::uint8_t(word >> 8 * i)), ...);
  }
  (std::make_index_sequence<sizeof(Word)>());
}

template <class Word>
constexpr Word byte_swap(Word word) {
  Word swapped = 0;
  for (std::size_t i = 0; i < sizeof(Word); ++i, word >>= 8) swapped = swapped << 8 | (word & 0xff);
  return swapped;
}

template <class Word, std::size_t N>
constexpr std::array<Word, N> load_array(const std::uint8_t* bytes) {
  std::array<Word, N> words;
  for (std::size_t i = 0; i < N; ++i) words[i] = load_le<Word>(bytes + i * sizeof(Word));
  return words;
}

template <class Word>
std::vector<Word> to_words(ByteView bytes) {
  std::vector<Word> words(bytes.size() / sizeof(Word));
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = load_le<Word>(&bytes[i * sizeof(Word)]);
  return words;
}

template <class Words>
Bytes to_bytes(const Words& words) {
  constexpr std::size_t width = sizeof(typename Words::value_type);
  Bytes bytes(words.size() * width);
  for (std::size_t i = 0; i < words.size(); ++i) store_le(&bytes[i * width], words[i]);
  return bytes;
}

inline void append(Bytes& bytes, ByteView more) {
  for (const std::uint8_t byte : more) bytes.push_back(byte);
}

}  // namespace assay::reference
