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

Semaphore::Held::Held(Semaphore& slots, unsigned count) : slots_(slots), count_(count) {
  std::unique_lock lock(slots_.mutex_);
  const std::uint64_t last = slots_.asked_ += count;
  slots_.changed_.wait(lock, [&] { return last <= slots_.released_ + slots_.count_; });
}

Semaphore::Held::~Held() {
  const std::lock_guard lock(slots_.mutex_);
  slots_.released_ += count_;
  slots_.changed_.notify_all();
}

}  // namespace assay
