#include "harness/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace assay {

void parallel_for(std::size_t count, unsigned threads,
                  const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr first_failure;
  const auto work = [&] {
    for (std::size_t index = next++; index < count && !failed; index = next++) {
      try {
        body(index);
      } catch (...) {
        if (!failed.exchange(true)) first_failure = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min<std::size_t>(count, threads)) others.emplace_back(work);
    work();
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

unsigned available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

Semaphore::Held::Held(Semaphore& slots, unsigned count, bool goes_first)
    : slots_(slots), count_(count) {
  std::unique_lock lock(slots.mutex_);
  goes_first ? slots.waiting_.push_front(this) : slots.waiting_.push_back(this);
  slots.changed_.wait(
      lock, [&] { return slots.waiting_.front() == this && slots.held_ + count <= slots.count_; });
  slots.waiting_.pop_front();
  slots.held_ += count;
  slots.changed_.notify_all();
}

Semaphore::Held::~Held() {
  const std::lock_guard lock(slots_.mutex_);
  slots_.held_ -= count_;
  slots_.changed_.notify_all();
}

}  // namespace assay
