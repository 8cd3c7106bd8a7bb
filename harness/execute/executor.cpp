#include "harness/execute/executor.h"

#include <algorithm>

#include "harness/contracts/items.h"
#include "harness/execute/call_runner.h"
#include "harness/execute/program_runner.h"

namespace assay {
namespace {

// The assembler waits for a core, and every one may be held by a job that waits for it.
Job yielding_its_core(const Job& job, Semaphore& cores, std::optional<Semaphore::Held>& core) {
  Job yielding = job;
  yielding.registers = [&](int capability) {
    core.reset();
    RegisterCounts counts = job.registers ? job.registers(capability) : RegisterCounts();
    core.emplace(cores);
    return counts;
  };
  return yielding;
}

double most_plain_bytes(const EntryCalls& calls) {
  double most = 0;
  for (const Case& test_case : calls.cases) {
    most = std::max(most, call_footprint(*calls.contract, test_case.sizes) +
                              call_scratch(*calls.contract, test_case.sizes));
  }
  return most;
}

}  // namespace

Executor::Executor(Semaphore& cores, const std::vector<GpuRecord>& gpus, unsigned most_per_gpu)
    : cores_(cores) {
  for (const GpuRecord& gpu : gpus) gpus_.try_emplace(gpu.ordinal, gpu.free_bytes, most_per_gpu);
}

// Computed beforehand, so that no turn on a GPU is spent on them.
std::vector<std::shared_ptr<const Expected>> Executor::costly_answers(const EntryCalls& calls) {
  const Contract& contract = *calls.contract;
  std::vector<std::shared_ptr<const Expected>> answers(calls.cases.size());
  // A user's reference may fail, and the run must then still judge the cases before that one.
  if (builtin_function(contract) == nullptr) return answers;
  parallel_for(calls.cases.size(), cores_.count(), [&](std::size_t index) {
    const Case& test_case = calls.cases[index];
    if (!calls.compares_outputs || !is_costly(contract, test_case)) return;
    answers[index] = expected_.get(contract, test_case, calls.search, cores_.count());
  });
  return answers;
}

SymbolicResult Executor::execute_symbolically(const Job& job, const Call& call) {
  std::optional<Semaphore::Held> core(std::in_place, cores_);
  return run_symbolic_call(yielding_its_core(job, cores_, core), call);
}

JobResult Executor::execute(const Job& job) {
  const bool is_program = std::holds_alternative<WholeProgram>(job.work);
  if (job.load.backend == Backend::emulator) {
    std::unique_ptr<Worker> worker;
    std::optional<Semaphore::Held> core(std::in_place, cores_);
    const Job yielding = yielding_its_core(job, cores_, core);
    return is_program ? run_program(yielding) : run_calls(yielding, worker, expected_, 1);
  }
  SharedGpu& gpu = gpus_.at(job.load.gpu);
  if (is_program) return gpu.run(double(gpu.bytes_each()), [&](auto&) { return run_program(job); });
  const auto answers = costly_answers(job.calls());
  const auto run = [&](std::unique_ptr<Worker>& worker) {
    return run_calls(job, worker, expected_, cores_.count());
  };
  return gpu.run(most_plain_bytes(job.calls()), run, job.goes_first);
}

}  // namespace assay
