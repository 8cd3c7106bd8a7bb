#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "harness/base/parallel.h"
#include "harness/execute/job.h"
#include "harness/execute/worker.h"

namespace assay {

// GPU memory enough for the largest default batch, with a variant's own scratch.
inline constexpr std::uint64_t kFullBatchBytes = std::uint64_t{18} << 30;

// Lets up to `most_jobs` Jobs use one GPU at once, as far as its memory allows, so that the host's
// work for one overlaps the kernels of another.
class SharedGpu {
 public:
  SharedGpu(std::uint64_t free_bytes, unsigned most_jobs);

  // How much of its memory the cases of one Job may count on.
  std::uint64_t bytes_each() const { return bytes_each_; }

  // Is given an idle worker, if there is one.
  using Run = std::function<JobResult(std::unique_ptr<Worker>&)>;
  // `plain_bytes` is what a plain kernel needs for the Job's largest call. A Job that finds too
  // little memory beside others runs again alone.
  JobResult run(double plain_bytes, const Run& run, bool goes_first = false);

 private:
  JobResult run_in_idle_worker(const Run& run);

  // How many Jobs fit, and how many of those that need at most half as much.
  const unsigned shares_, small_shares_;
  const std::uint64_t bytes_each_;
  Semaphore slots_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;  // with the GPU open, which takes a while
};

}  // namespace assay
