#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <vector>

#include "harness/emulator/observer.h"

namespace assay::emulator {

// Keeps what one block does, until the observers can hear it in order.
class EventQueue : public Observer {
 public:
  using Events = std::vector<std::function<void(Observer&)>>;

  void move_to(Events& all) {
    std::ranges::move(events_, std::back_inserter(all));
    events_.clear();
  }

  void accessed(const MemoryEvent& access) override;
  void block_began(BlockId block) override { keep(&Observer::block_began, block); }
  void block_ended(BlockId block) override { keep(&Observer::block_ended, block); }
  void fenced(const FenceEvent& fence) override { keep(&Observer::fenced, fence); }
  void warp_synced(const WarpSyncEvent& sync) override { keep(&Observer::warp_synced, sync); }
  void path_changed(const WarpEvent& path) override { keep(&Observer::path_changed, path); }
  void exited(const WarpEvent& exit) override { keep(&Observer::exited, exit); }
  void waited_for_dependency(const WarpEvent& wait) override {
    keep(&Observer::waited_for_dependency, wait);
  }
  void barrier_signalled(const WarpEvent& arrival, std::uint32_t barrier) override {
    keep(&Observer::barrier_signalled, arrival, barrier);
  }
  void barrier_completed(const BarrierEvent& event) override;

 private:
  template <class Hook, class... Arguments>
  void keep(Hook hook, Arguments... arguments) {
    events_.emplace_back([=](Observer& observer) { (observer.*hook)(arguments...); });
  }

  Events events_;
};

// Tells the observers of events in order. With a thread of its own, blocks go on meanwhile.
class EventRelay {
 public:
  EventRelay(const std::vector<Observer*>& observers, bool has_thread)
      : observers_(observers), has_thread_(has_thread) {}

  // These two throw what an observer has thrown.
  void take_from(EventQueue& queue);
  void finish();

 private:
  void tell(const EventQueue::Events& events) const;

  const std::vector<Observer*>& observers_;
  const bool has_thread_;
  EventQueue::Events waiting_;
  std::deque<std::shared_future<void>> telling_;  // each waits for the one before
};

}  // namespace assay::emulator
