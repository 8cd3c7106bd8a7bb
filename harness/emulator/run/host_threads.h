#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace assay::emulator {

// The host threads of one launch. None outlives it, since the program may fork.
class HostThreads {
 public:
  using Work = std::function<void(std::uint64_t item, unsigned thread)>;

  explicit HostThreads(unsigned count) : count_(count) {}
  HostThreads(const HostThreads&) = delete;
  HostThreads& operator=(const HostThreads&) = delete;
  ~HostThreads();

  unsigned count() const { return count_; }
  // Starts the items in order, and returns when all are done. The caller is thread 0. `work` must
  // not throw.
  void run(std::uint64_t items, const Work& work);
  // The same for at most 64 items in any order. A thread takes the one with its own number first,
  // whose state its cache may still hold.
  void run_in_place(unsigned items, const Work& work);
  // Until thread 0 calls this, it works alone: a short launch is over before another could start.
  void start_others();

 private:
  void take_items(std::unique_lock<std::mutex>& lock, unsigned thread);

  const unsigned count_;
  std::mutex mutex_;
  std::condition_variable has_items_, is_done_;
  const Work* work_ = nullptr;
  std::uint64_t next_ = 0, items_ = 0, unfinished_ = 0;
  bool is_closing_ = false;
  std::vector<std::jthread> others_;
};

}  // namespace assay::emulator
