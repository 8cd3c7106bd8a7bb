#include "harness/emulator/checkers/footprint.h"

#include <algorithm>

namespace assay::emulator {

inline void FootprintRecorder::ByteSet::add(Address address, u64 size) {
  for (const Address end = address + size; address < end;) {
    const u64 number = address / kPageBytes;
    Recent& recent = recent_[number % recent_.size()];
    if (recent.page == nullptr || recent.number != number) recent = {number, &pages_[number]};
    const u64 length = std::min(end - address, 64 - address % 64);
    (*recent.page)[address % kPageBytes / 64] |= low_bits(length) << address % 64;
    address += length;
  }
}

std::vector<AddressRange> FootprintRecorder::ByteSet::ranges() const {
  std::vector<AddressRange> found;
  std::vector<u64> numbers;
  numbers.reserve(pages_.size());
  for (const auto& [number, page] : pages_) numbers.push_back(number);
  std::ranges::sort(numbers);
  for (const u64 number : numbers) {
    const Page& page = pages_.at(number);
    for (std::size_t i = 0; i < page.size(); ++i) {
      for (u64 word = page[i]; word != 0;) {
        const unsigned first = std::countr_zero(word);
        const unsigned length = std::countr_one(word >> first);
        const Address begin = number * kPageBytes + 64 * i + first;
        if (found.empty() || found.back().end != begin) found.push_back({begin, begin});
        found.back().end += length;
        word &= ~low_bits(first + length);
      }
    }
  }
  return found;
}

void FootprintRecorder::ByteSet::add(const ByteSet& other) {
  for (const auto& [number, added] : other.pages_) {
    Page& page = pages_[number];
    for (std::size_t i = 0; i < page.size(); ++i) page[i] |= added[i];
  }
}

template <class Offset>
void FootprintRecorder::ByteSet::add_lanes(Address base, const Offset* offsets, LaneMask lanes,
                                           u64 size, bool contiguous) {
  if (contiguous) return add(base + offsets[0], kLanes * size);
  // Neighbouring lanes often have the same bytes, or the next ones.
  u64 begin = offsets[first_lane(lanes)], end = begin;
  for (const unsigned lane : EachLane(lanes)) {
    const u64 offset = offsets[lane];
    if (offset < begin || offset > end) {
      add(base + begin, end - begin);
      begin = end = offset;
    }
    end = std::max(end, offset + size);
  }
  add(base + begin, end - begin);
}

void FootprintRecorder::accessed(const MemoryEvent& access) {
  if (access.buffer->space == ptx::Space::shared) return;
  sets_[static_cast<u8>(access.kind)].add_lanes(access.buffer->address, access.offsets,
                                                access.lanes, access.size, access.contiguous);
}

void FootprintRecorder::add(const WarpAccess& access) {
  const bool is_one_word = lanes_equal_to(access.offsets, access.offsets[0]) == kAllLanes;
  sets_.at(static_cast<u8>(access.kind))
      .add_lanes(access.region->start + access.base, access.offsets.data(),
                 is_one_word ? 1 : access.lanes, access.size, access.contiguous);
}

void FootprintRecorder::add(const FootprintRecorder& other) {
  for (std::size_t i = 0; i < sets_.size(); ++i) sets_[i].add(other.sets_[i]);
}

Footprint FootprintRecorder::footprint() const {
  return {sets_[0].ranges(), sets_[1].ranges(), sets_[2].ranges()};
}

}  // namespace assay::emulator
