#include "harness/execute/shared_gpu.h"

#include <algorithm>

namespace assay {
namespace {

// So many keep a card busy. More would only slow each other's kernels.
constexpr unsigned kMostGpuJobs = 8;

}  // namespace

SharedGpu::SharedGpu(std::uint64_t free_bytes, unsigned most_jobs)
    : shares_(std::clamp<std::uint64_t>(free_bytes / kFullBatchBytes, 1,
                                        std::min(most_jobs, kMostGpuJobs))),
      small_shares_(std::min({2 * shares_, most_jobs, kMostGpuJobs})),
      bytes_each_(free_bytes / shares_),
      slots_(shares_ * small_shares_) {}

JobResult SharedGpu::run(double plain_bytes, const Run& run, bool goes_first) {
  // Cases are sized so that a plain kernel takes about a third of a share.
  const bool fits_in_half = plain_bytes <= double(bytes_each_) / 6;
  {
    const Semaphore::Held share(slots_, slots_.count() / (fits_in_half ? small_shares_ : shares_),
                                goes_first);
    JobResult result = run_in_idle_worker(run);
    if (!result.lacked_gpu_memory || slots_.count() == 1) return result;
  }
  const Semaphore::Held all(slots_, slots_.count());
  idle_.clear();  // they hold memory too, and no other Job can be using the list
  std::unique_ptr<Worker> worker;
  return run(worker);
}

JobResult SharedGpu::run_in_idle_worker(const Run& run) {
  std::unique_ptr<Worker> worker;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    worker = std::move(idle_.back());
    idle_.pop_back();
  }
  JobResult result = run(worker);
  // Faulty code may have damaged the process that it ran in.
  if (worker && result.findings.empty() && worker->unload()) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(worker));
  }
  return result;
}

}  // namespace assay
