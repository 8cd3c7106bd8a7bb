#include "harness/emulator/run/host_threads.h"

#include <algorithm>
#include <atomic>

#include "harness/emulator/floats/environment.h"

namespace assay::emulator {

HostThreads::~HostThreads() {
  const std::lock_guard lock(mutex_);
  is_closing_ = true;
  has_items_.notify_all();
}

void HostThreads::take_items(std::unique_lock<std::mutex>& lock, unsigned thread) {
  while (next_ < items_) {
    const std::uint64_t item = next_++;
    lock.unlock();
    (*work_)(item, thread);
    lock.lock();
    if (--unfinished_ == 0) is_done_.notify_one();
  }
}

void HostThreads::run(std::uint64_t items, const Work& work) {
  std::unique_lock lock(mutex_);
  work_ = &work;
  next_ = 0;
  items_ = unfinished_ = items;
  if (items > 1) has_items_.notify_all();
  take_items(lock, 0);
  is_done_.wait(lock, [&] { return unfinished_ == 0; });
}

void HostThreads::run_in_place(unsigned items, const Work& work) {
  std::atomic<std::uint64_t> taken = 0;
  run(items, [&](std::uint64_t /*item*/, unsigned thread) {
    // The last items are no thread's own.
    for (unsigned item = std::min(thread, items - 1), next = items;; item = --next) {
      const std::uint64_t bit = std::uint64_t{1} << item;
      if ((taken.fetch_or(bit) & bit) == 0) return work(item, thread);
    }
  });
}

void HostThreads::start_others() {
  while (others_.size() + 1 < count_) {
    others_.emplace_back([this, thread = static_cast<unsigned>(others_.size() + 1)] {
      const DefaultFloatEnvironment floats;
      for (std::unique_lock lock(mutex_); !is_closing_;) {
        take_items(lock, thread);
        has_items_.wait(lock, [&] { return is_closing_ || next_ < items_; });
      }
    });
  }
}

}  // namespace assay::emulator
