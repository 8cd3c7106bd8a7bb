#include "harness/vectors/ordered_work.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

namespace assay::vectors {
namespace {

constexpr std::size_t kBatchJobs = 4096;
constexpr std::uint64_t kBatchBytes = 8 << 20;
constexpr std::chrono::milliseconds kProgressInterval(200);

unsigned usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

OrderedWork::OrderedWork(unsigned threads, Ticker progress)
    : threads_(threads != 0 ? threads : usable_cores()), progress_(std::move(progress)) {}

void OrderedWork::add(std::uint64_t bytes, Job job) {
  jobs_.push_back(std::move(job));
  bytes_ += bytes;
  if (jobs_.size() == kBatchJobs || bytes_ >= kBatchBytes) flush();
}

void OrderedWork::flush() {
  const std::vector<Job> jobs = std::exchange(jobs_, {});
  bytes_ = 0;
  std::vector<Sequel> sequels(jobs.size());
  std::atomic<std::size_t> next = 0;
  std::mutex reporting;
  const auto work = [&] {
    for (std::size_t i = 0; (i = next++) < jobs.size();) {
      try {
        sequels[i] = jobs[i]();
      } catch (...) {
        sequels[i] = [error = std::current_exception()] { std::rethrow_exception(error); };
        next = jobs.size();  // every earlier job has been taken, and no later sequel will run
      }
      if (!progress_) continue;
      const std::lock_guard lock(reporting);
      ++done_;
      const auto now = std::chrono::steady_clock::now();
      if (now - reported_ < kProgressInterval) continue;
      reported_ = now;
      progress_(done_);
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(threads_, jobs.size())) {
      helpers.emplace_back(work);
    }
    work();
  }
  for (const Sequel& sequel : sequels) sequel();
}

}  // namespace assay::vectors
