#pragma once

#include <cstring>
#include <vector>

#include "harness/emulator/memory/row_file.h"

namespace assay::emulator {

// A warp's stacks. Row i holds word i of every lane, so an access at one address is a row's copy.
class LocalMemory {
 public:
  // Makes words [first, first + count) exist, and unwritten in these lanes.
  void open_frame(u32 first, u32 count, LaneMask lanes) {
    words_.reserve(first + count);
    if (written_.size() < first + count) written_.resize(first + count);
    for (u32 word = first; word < first + count; ++word) written_[word] &= ~lanes;
  }

  bool written(u32 word, unsigned lane) const { return has_lane(written_[word], lane); }
  bool defined(u32 word, LaneMask lanes) const {
    return ((~written_[word] | words_.tainted(word)) & lanes) == 0;
  }

  const Row& row(u32 word) const { return words_.rows()[word]; }
  template <VectorUnit Unit = VectorUnit::avx2>
  [[gnu::always_inline]] void set_row(u32 word, const Row& defined_values, LaneMask lanes) {
    copy_lanes<Unit>(words_.rows()[word], defined_values, lanes);
    words_.tainted()[word] &= ~lanes;
    written_[word] |= lanes;
  }

  // Copies a lane's words while they are surely defined, and tells whether all were.
  bool read_defined(u32 first, u32 count, unsigned lane, u8* bytes) const {
    for (u32 word = first; word < first + count; ++word, bytes += 4) {
      if (!defined(word, lane_bit(lane))) return false;
      std::memcpy(bytes, &row(word)[lane], 4);
    }
    return true;
  }

  void write_defined(u32 first, u32 count, unsigned lane, const u8* bytes) {
    for (u32 word = first; word < first + count; ++word, bytes += 4) {
      std::memcpy(&words_.rows()[word][lane], bytes, 4);
      // Rarely needed, and a write for each lane would wait on the one before.
      if (defined(word, lane_bit(lane))) continue;
      words_.tainted()[word] &= ~lane_bit(lane);
      written_[word] |= lane_bit(lane);
    }
  }

  // For a word that is written.
  Value get(u32 word, unsigned lane) const { return words_.get({word, 32}, lane); }
  void set(u32 word, unsigned lane, const Value& value) {
    words_.set({word, 32}, lane, value);
    written_[word] |= lane_bit(lane);
  }

  // Lanes that are not `live` may be written too.
  template <VectorUnit Unit>
  [[gnu::always_inline]] void copy(u32 to, u32 from, LaneMask lanes, LaneMask live) {
    if (defined(from, lanes))
      return set_row<Unit>(to, row(from), lanes == live ? kAllLanes : lanes);
    written_[to] &= ~lanes;
    for (const unsigned lane : EachLane(lanes & written_[from])) set(to, lane, get(from, lane));
  }

 private:
  RowFile words_;
  std::vector<LaneMask> written_;
};

}  // namespace assay::emulator
