#pragma once

#include <bit>

#include "words.h"

// The device primitives, each from one item's packed operands to its result. `Lane` is the type of
// one lane, and the number of lanes follows from the item's length.
namespace assay::reference::primitives {

// Two vectors, a then b.
template <class Lane, class Operation>
Bytes lanewise(ByteView item, Operation operation) {
  std::vector<Lane> a = to_words<Lane>(item.first(item.size() / 2));
  const std::vector<Lane> b = to_words<Lane>(item.last(item.size() / 2));
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = operation(a[i], b[i]);
  return to_bytes(a);
}

template <class Lane>
Bytes xor_lanes(ByteView item) {
  return lanewise<Lane>(item, [](Lane a, Lane b) { return Lane(a ^ b); });
}

template <class Lane>
Bytes add_lanes(ByteView item) {
  return lanewise<Lane>(item, [](Lane a, Lane b) { return Lane(a + b); });
}

// A word, then a count, which is taken modulo the word's width.
template <class Lane>
Bytes rotate_left(ByteView item) {
  return lanewise<Lane>(item, [](Lane x, Lane n) { return std::rotl(x, int(n % (8 * sizeof x))); });
}

template <class Lane>
Bytes rotate_right(ByteView item) {
  return lanewise<Lane>(item, [](Lane x, Lane n) { return std::rotr(x, int(n % (8 * sizeof x))); });
}

template <class Lane>
Bytes swap_lane_bytes(ByteView item) {
  std::vector<Lane> lanes = to_words<Lane>(item);
  for (Lane& lane : lanes) lane = byte_swap(lane);
  return to_bytes(lanes);
}

// The bytes from `offset` to the item's end, extended with zeros to `width`.
template <std::size_t offset, std::size_t width>
Bytes load(ByteView item) {
  Bytes value(item.begin() + offset, item.end());
  value.resize(width);
  return value;
}

// Each lane's value, then each lane's source, which is taken modulo the number of lanes.
inline Bytes exchange_lanes(ByteView item) {
  const std::vector values = to_words<std::uint32_t>(item.first(item.size() / 2));
  return lanewise<std::uint32_t>(
      item, [&](std::uint32_t, std::uint32_t source) { return values[source % values.size()]; });
}

}  // namespace assay::reference::primitives
