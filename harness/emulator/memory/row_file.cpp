#include "harness/emulator/memory/row_file.h"

#include <algorithm>

namespace assay::emulator {

void RowFile::reserve(std::size_t count) {
  const std::size_t kept = tainted_.size();
  if (count <= kept) return;
  count = std::max(count, 2 * kept);
  const auto grow = [&]<class T>(LazyArray<T>& array) {
    LazyArray<T> larger(count);
    std::copy_n(array.data(), kept, larger.data());
    array = std::move(larger);
  };
  grow(values_);
  grow(undefined_);
  grow(origins_);
  tainted_.resize(count);
  unread_masks_.resize(count);
}

void RowFile::fill(Reg reg, LaneMask lanes, u64 bits) {
  for (unsigned half = 0; half < (reg.wide() ? 2 : 1); ++half) {
    Row some;
    Row& row = values_[reg.row + half];
    (lanes == kAllLanes ? row : some).fill(static_cast<u32>(bits >> (32 * half)));
    if (lanes != kAllLanes) copy_lanes(row, some, lanes);
  }
  tainted_[reg.row] &= ~lanes;
}

}  // namespace assay::emulator
