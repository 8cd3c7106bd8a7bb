#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace assay {

// Calls body(0) to body(count - 1), starting them in order on up to `threads` threads. After an
// exception no more are started, and the first is thrown again here.
void parallel_for(std::size_t count, unsigned threads,
                  const std::function<void(std::size_t)>& body);

// How many cores this process may use.
unsigned available_cores();

// Bounds how much runs at once, however many threads wait to run something. First come, first
// served, but for one that `goes_first`.
class Semaphore {
 public:
  class Held {
   public:
    explicit Held(Semaphore& slots, unsigned count = 1, bool goes_first = false);
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held();

   private:
    Semaphore& slots_;
    unsigned count_;
  };

  explicit Semaphore(unsigned count) : count_(count) {}
  unsigned count() const { return count_; }

 private:
  unsigned count_, held_ = 0;
  std::deque<const Held*> waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace assay
