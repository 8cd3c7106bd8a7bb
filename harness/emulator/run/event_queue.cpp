#include "harness/emulator/run/event_queue.h"

#include <cstring>
#include <utility>

#include "harness/emulator/lanes.h"

namespace assay::emulator {

void EventQueue::accessed(const MemoryEvent& access) {
  const std::size_t size = access.size, row = kLanes * size;
  PerLane<u64> offsets{};
  std::vector<u8> bytes(2 * row);  // the values, and then what was found
  for (const unsigned lane : EachLane(access.lanes)) {
    offsets[lane] = access.offsets[lane];
    std::memcpy(&bytes[lane * size], access.values + lane * size, size);
    if (access.kind != AccessKind::load)
      std::memcpy(&bytes[row + lane * size], access.overwritten_by(lane), size);
  }
  events_.emplace_back([access, offsets, bytes = std::move(bytes), row](Observer& observer) {
    MemoryEvent late = access;
    late.offsets = offsets.data();
    late.values = bytes.data();
    late.contents = nullptr;
    if (late.kind != AccessKind::load) late.found = bytes.data() + row;
    observer.accessed(late);
  });
}

void EventQueue::barrier_completed(const BarrierEvent& event) {
  events_.emplace_back([event, arrivals = std::vector(event.arrivals.begin(), event.arrivals.end()),
                        exited = std::vector(event.exited.begin(), event.exited.end())](
                           Observer& observer) {
    observer.barrier_completed({event.block, event.barrier, event.whole_block, arrivals, exited});
  });
}

void EventRelay::tell(const EventQueue::Events& events) const {
  for (const auto& event : events) {
    for (Observer* observer : observers_) event(*observer);
  }
}

void EventRelay::take_from(EventQueue& queue) {
  // Events come in bursts, when many blocks signal at once.
  constexpr std::size_t kWorthAThread = 2048, kMostBatches = 32;
  queue.move_to(waiting_);
  if (waiting_.size() < kWorthAThread) return;
  if (!has_thread_) return tell(std::exchange(waiting_, {}));
  if (telling_.size() == kMostBatches) {
    telling_.front().get();
    telling_.pop_front();
  }
  std::shared_future<void> earlier;
  if (!telling_.empty()) earlier = telling_.back();
  telling_.emplace_back(std::async(std::launch::async,
                                   [this, earlier, events = std::exchange(waiting_, {})]() mutable {
                                     if (earlier.valid()) std::exchange(earlier, {}).get();
                                     tell(std::exchange(events, {}));
                                   }));
}

void EventRelay::finish() {
  if (!telling_.empty()) telling_.back().get();
  tell(std::exchange(waiting_, {}));
}

}  // namespace assay::emulator
