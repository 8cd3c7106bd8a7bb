#include "harness/observers/races/in_place.h"

#include <cstring>

namespace assay::observers {

void InPlaceRules::begin_launch(const emulator::LaunchEvent& launch) {
  is_unique_ = analysis_.tags_of_kernel(launch.symbol).has(ptx::Tag::stores_same_value);
  blocks_.clear();
}

void InPlaceRules::note_flag_read(const Access& read) {
  if (qualifies(read.instruction)) blocks_[read.block].has_looked_back = true;
}

bool InPlaceRules::allows_overwrite(const Conflict& conflict, bool is_ordered) {
  if (conflict.earlier.kind != emulator::AccessKind::load ||
      (conflict.hazard != Hazard::read_only && conflict.hazard != Hazard::read_only_in_place &&
       conflict.hazard != Hazard::unordered)) {
    return false;
  }
  const Block &loader = blocks_[conflict.earlier.block], &storer = blocks_[conflict.later.block];
  return (is_ordered || (storer.has_looked_back && loader.index < storer.index)) &&
         qualifies(conflict.earlier.instruction) && qualifies(conflict.later.instruction);
}

LaneMask InPlaceRules::unchanging_lanes(const emulator::MemoryEvent& store) {
  if (!is_unique_ || !qualifies(store.instruction)) return 0;
  LaneMask lanes = 0;
  for (const unsigned lane : EachLane(store.lanes)) {
    if (std::memcmp(store.overwritten_by(lane), store.values + lane * store.size, store.size) == 0)
      lanes |= lane_bit(lane);
  }
  return lanes;
}

}  // namespace assay::observers
