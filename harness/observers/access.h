#pragma once

#include <cstdint>

#include "harness/emulator/observer.h"
#include "harness/observers/clock.h"

namespace assay::observers {

// What the lanes of one executed load, store or atomic have in common. Repeats of the instruction
// with no synchronisation between them are one Access.
struct Access {
  std::uint32_t block = 0;  // blocks are numbered in the order in which they begin
  Time time = 0;
  emulator::InstructionId instruction = 0;
  std::uint8_t warp = 0;
  std::uint8_t size = 0;
  emulator::AccessKind kind = emulator::AccessKind::load;
  // Which other threads it is atomic with. A plain load or store is atomic with none.
  enum class Reach : std::uint8_t { none, block, device };
  Reach reach = Reach::none;

  bool is_strong() const { return reach != Reach::none; }
  bool operator==(const Access&) const = default;
};

// Below 7.0 there were no relaxed accesses, and code used those that bypass the first cache.
inline Access::Reach reach_of(const emulator::MemoryEvent& event, bool lockstep) {
  using emulator::Order;
  if (event.order == Order::weak) return Access::Reach::none;
  if (event.order == Order::cached_globally) {
    return lockstep ? Access::Reach::device : Access::Reach::none;
  }
  const bool block_only =
      event.order != Order::is_volatile && event.scope == emulator::Scope::block;
  return block_only ? Access::Reach::block : Access::Reach::device;
}

// One lane's part in an Access.
struct LaneAccess : Access {
  unsigned lane = 0;
};

}  // namespace assay::observers
