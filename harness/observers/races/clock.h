#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "harness/emulator/lanes.h"

namespace assay::observers {

using emulator::EachLane;
using emulator::has_lane;
using emulator::kAllLanes;
using emulator::kLanes;
using emulator::lane_bit;
using emulator::LaneMask;

// Counts the synchronising events of one block. Times of different blocks are never compared.
using Time = std::uint32_t;
using LaneTimes = std::array<Time, kLanes>;

struct ClockNode;

// A vector clock: for each thread, a time before which all of its accesses are known to be over.
// Thousands of blocks may pass one along, each adding a little, so copies share their structure:
// a copy is free, and a join costs only as much as the two differ.
class Clock {
 public:
  bool covers(std::uint32_t block, unsigned warp, unsigned lane, Time time) const;

  void advance_block(std::uint32_t block, Time time);
  void advance_lanes(std::uint32_t block, unsigned warp, const LaneTimes& times);
  void advance_lane(std::uint32_t block, unsigned warp, unsigned lane, Time time);
  void join(const Clock& other);

  bool empty() const { return root_ == nullptr && latest_.time == 0; }
  // True if one is a copy of the other. Equal clocks that were built apart may give false.
  bool is_copy_of(const Clock& other) const {
    return root_ == other.root_ && latest_ == other.latest_;
  }

 private:
  struct ThreadTime {
    std::uint32_t block = 0;
    std::uint16_t warp = 0, lane = 0;
    Time time = 0;
    bool operator==(const ThreadTime&) const = default;
  };

  void add(const ThreadTime& thread);

  std::shared_ptr<const ClockNode> root_;
  // Each lane of a warp may release what they all know and its own time, which then needs no nodes.
  ThreadTime latest_;
};

// `time` for these lanes, and zero for the rest.
LaneTimes times_for(LaneMask lanes, Time time);

// Raises each of `times` to at least the matching one of `other`.
void raise(LaneTimes& times, const LaneTimes& other);

}  // namespace assay::observers
