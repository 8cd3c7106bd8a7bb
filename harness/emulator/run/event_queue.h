#pragma once

#include <functional>
#include <vector>

#include "harness/emulator/observer.h"

namespace assay::emulator {

// Keeps what one block does on another host thread, until the observers can hear it in order.
class EventQueue : public Observer {
 public:
  explicit EventQueue(const std::vector<Observer*>& observers) : observers_(observers) {}

  void flush() {
    for (const auto& tell : events_) {
      for (Observer* observer : observers_) tell(*observer);
    }
    events_.clear();
  }

  // A block makes these only while no other runs.
  void accessed(const MemoryEvent& access) override {
    flush();
    for (Observer* observer : observers_) observer->accessed(access);
  }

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
  void barrier_completed(const BarrierEvent& event) override {
    events_.emplace_back([event,
                          arrivals = std::vector(event.arrivals.begin(), event.arrivals.end()),
                          exited = std::vector(event.exited.begin(), event.exited.end())](
                             Observer& observer) {
      observer.barrier_completed({event.block, event.barrier, event.whole_block, arrivals, exited});
    });
  }

 private:
  template <class Hook, class... Arguments>
  void keep(Hook hook, Arguments... arguments) {
    events_.emplace_back([=](Observer& observer) { (observer.*hook)(arguments...); });
  }

  const std::vector<Observer*>& observers_;
  std::vector<std::function<void(Observer&)>> events_;
};

}  // namespace assay::emulator
