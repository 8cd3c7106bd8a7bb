#pragma once

#include <map>
#include <memory>

#include "harness/base/parallel.h"
#include "harness/execute/expected_memo.h"
#include "harness/execute/job.h"
#include "harness/execute/shared_gpu.h"
#include "harness/execute/symbolic_call.h"

namespace assay {

// Runs Jobs in workers. Any thread may call it, and waits its turn for a core or a GPU.
class Executor {
 public:
  // Each GPU is shared by up to `most_per_gpu` Jobs, as far as its free memory allows.
  Executor(Semaphore& cores, const std::vector<GpuRecord>& gpus, unsigned most_per_gpu);

  JobResult execute(const Job& job);
  SymbolicResult execute_symbolically(const Job& job, const Call& call);

  // How much of a GPU's memory the cases of one Job may count on.
  std::uint64_t share_of_memory(int gpu) const { return gpus_.at(gpu).bytes_each(); }

 private:
  std::vector<std::shared_ptr<const Expected>> costly_answers(const EntryCalls& calls);

  Semaphore& cores_;
  std::map<int, SharedGpu> gpus_;
  ExpectedMemo expected_;
};

}  // namespace assay
