#include "harness/observers/flags.h"

#include <algorithm>

namespace assay::observers {
namespace {

constexpr std::uint64_t kWidestAccess = 32;

// One number for a byte of any buffer, in order within the buffer.
std::uint64_t place_of(const emulator::MemoryEvent& event, unsigned lane) {
  const std::uint64_t is_shared = event.buffer->space == ptx::Space::shared ? 1 : 0;
  return (((std::uint64_t{event.buffer->id} << 1) | is_shared) << 40) + event.offsets[lane];
}

bool has_own(emulator::Order order, emulator::Order half) {
  return order == half || order == emulator::Order::acquire_release ||
         order == emulator::Order::sequential;
}

}  // namespace

Clock FlagTable::read(const emulator::MemoryEvent& event, unsigned lane) const {
  const std::uint64_t place = place_of(event, lane);
  Clock clock;
  // Accesses are aligned to their size, so one that overlaps starts in the same aligned span.
  for (auto flag = flags_.lower_bound(place - place % kWidestAccess);
       flag != flags_.end() && flag->first < place + event.size; ++flag) {
    if (flag->first + flag->second.size > place) clock.join(flag->second.clock);
  }
  return clock;
}

void FlagTable::write(const emulator::MemoryEvent& event, unsigned lane, const Clock& clock) {
  const std::uint64_t place = place_of(event, lane);
  if (event.kind == emulator::AccessKind::store) {
    flags_.erase(flags_.lower_bound(place), flags_.lower_bound(place + event.size));
  }
  if (clock.empty()) return;
  Flag& flag = flags_[place];
  flag.size = std::max(flag.size, event.size);
  flag.clock.join(clock);
}

void FlagExchange::acquire(unsigned lane) const {
  using Proof = BlockOrder::Proof;
  if (const Clock clock = block_flags.read(event, lane); !clock.empty()) {
    // A block shares one cache, so nothing in it goes stale.
    order.learn(event.warp, lane, clock, Proof::acquired);
  }
  if (!reaches_device) return;
  if (const Clock clock = device_flags.read(event, lane); !clock.empty()) {
    // The programming guide's own reduction has no fence after the atomic that counts its blocks.
    const bool acquires = event.kind == emulator::AccessKind::atomic ||
                          has_own(event.order, emulator::Order::acquire);
    order.learn(event.warp, lane, clock, acquires ? Proof::acquired : Proof::seen);
  }
}

void FlagExchange::release(unsigned lane) const {
  Released released = order.has_fenced() ? order.fenced_for(event.warp, lane) : Released{};
  if (has_own(event.order, emulator::Order::release)) {
    released.to_block = released.to_device = order.snapshot(event.warp, lane_bit(lane));
  }
  block_flags.write(event, lane, released.to_block);
  if (event.buffer->space == ptx::Space::shared) return;
  device_flags.write(event, lane, reaches_device ? released.to_device : Clock{});
}

void Announcements::hear(const emulator::MemoryEvent& event, Clock& announced) const {
  for (const unsigned lane : EachLane(event.lanes)) announced.join(flags_.read(event, lane));
}

void Announcements::announce(const emulator::MemoryEvent& event, BlockOrder& order,
                             Clock announced) {
  announced.advance_block(order.block(), order.tick(event.warp));
  for (const unsigned lane : EachLane(event.wrote)) flags_.write(event, lane, announced);
}

}  // namespace assay::observers
