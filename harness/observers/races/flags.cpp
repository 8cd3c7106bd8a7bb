#include "harness/observers/races/flags.h"

#include <algorithm>

namespace assay::observers {
namespace {

constexpr std::uint64_t kWidestAccess = 32;

}  // namespace

Clock FlagTable::read(const emulator::MemoryEvent& event, unsigned lane) const {
  const Word word = word_of(event, lane);
  Clock clock;
  // Accesses are aligned to their size, so one that overlaps starts in the same aligned span.
  for (auto flag = flags_.lower_bound(word - word % kWidestAccess);
       flag != flags_.end() && flag->first < word + event.size; ++flag) {
    if (flag->first + flag->second.size > word) clock.join(flag->second.clock);
  }
  return clock;
}

void FlagTable::write(const emulator::MemoryEvent& event, unsigned lane, const Clock& clock) {
  const Word word = word_of(event, lane);
  if (event.buffer->is_grid_barrier) return arrive_at_grid_barrier(event, lane, clock);
  const std::uint64_t writer = (event.block.index * kLanes + event.warp) * kLanes + lane;
  Clock released;
  auto flag = flags_.lower_bound(word);
  if (event.kind == emulator::AccessKind::store) {
    if (flag != flags_.end() && flag->first == word && flag->second.releaser == writer)
      released = std::move(flag->second.released);
    while (flag != flags_.end() && flag->first < word + event.size) flag = flags_.erase(flag);
  }
  released.join(clock);
  if (released.empty()) return;
  Flag& kept = flags_.try_emplace(flag, word)->second;
  kept.size = std::max(kept.size, event.size);
  kept.clock.join(released);
  kept.releaser = writer;
  kept.released = std::move(released);
}

// A block that is slow to leave the barrier may find others at the next one already. What they did
// in between is not ordered before it, since it could as well have been quick.
void FlagTable::arrive_at_grid_barrier(const emulator::MemoryEvent& event, unsigned lane,
                                       const Clock& clock) {
  Flag& flag = flags_[word_of(event, lane)];
  flag.size = event.size;
  flag.released.join(clock);
  const bool is_last =
      event.found == nullptr ||
      (value_of(event.found, event.size, lane) ^ value_of(event.values, event.size, lane)) >> 31 !=
          0;
  if (is_last) flag.clock = flag.released;
}

void FlagExchange::acquire(unsigned lane) const {
  learn(lane,
        {block_flags.read(event, lane), reaches_device ? device_flags.read(event, lane) : Clock{}});
}

void FlagExchange::learn(unsigned lane, const Released& released) const {
  using Acquire = BlockOrder::Acquire;
  order.learn(event.warp, lane, released.to_block, acquires ? Acquire::block : Acquire::none);
  if (!reaches_device) return;
  order.learn(event.warp, lane, released.to_device, acquires ? Acquire::device : Acquire::none);
}

Released FlagExchange::released_by(unsigned lane) const {
  Released released = order.has_fenced() ? order.fenced_for(event.warp, lane) : Released{};
  if (includes(event.order, emulator::Order::release)) {
    released.to_block = released.to_device = order.snapshot(event.warp, lane_bit(lane));
  }
  if (!reaches_device) released.to_device = {};
  return released;
}

void FlagExchange::release(unsigned lane) const {
  const Released released = released_by(lane);
  block_flags.write(event, lane, released.to_block);
  if (event.buffer->space == ptx::Space::shared) return;
  device_flags.write(event, lane, released.to_device);
}

}  // namespace assay::observers
