#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "harness/base/parallel.h"
#include "harness/execute/expected_memo.h"
#include "harness/execute/job.h"
#include "harness/execute/symbolic_call.h"
#include "harness/execute/worker.h"

namespace assay {

// GPU memory enough for the largest default batch, with a variant's own scratch.
inline constexpr std::uint64_t kFullBatchBytes = std::uint64_t{18} << 30;

// Runs Jobs in workers. Any thread may call it, and waits its turn for a core or a GPU.
class Executor {
 public:
  // Each GPU is shared by up to `most_per_gpu` Jobs, as far as its free memory allows.
  Executor(Semaphore& cores, const std::vector<GpuRecord>& gpus, unsigned most_per_gpu);

  JobResult execute(const Job& job);
  SymbolicResult execute_symbolically(const Job& job, const Call& call);

  // How much of a GPU's memory the cases of one Job may count on.
  std::uint64_t share_of_memory(int gpu) const { return gpus_.at(gpu).bytes_each; }

 private:
  struct SharedGpu {
    std::unique_ptr<Semaphore> turns;
    std::uint64_t bytes_each = 0;
    std::vector<std::unique_ptr<Worker>> idle;  // with the GPU open, which takes a while
  };

  std::vector<std::shared_ptr<const Expected>> costly_answers(const EntryCalls& calls);
  std::unique_ptr<Worker> take_idle(SharedGpu& gpu);
  void keep_for_later(SharedGpu& gpu, std::unique_ptr<Worker> worker);

  Semaphore& cores_;
  std::map<int, SharedGpu> gpus_;
  std::mutex mutex_;
  ExpectedMemo expected_;
};

}  // namespace assay
