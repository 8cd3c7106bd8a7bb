#include "harness/execute/executor.h"

#include <algorithm>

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

}  // namespace

Executor::Executor(Semaphore& cores, const std::vector<GpuRecord>& gpus, unsigned most_per_gpu)
    : cores_(cores) {
  for (const GpuRecord& gpu : gpus) {
    const auto sharers =
        std::clamp<std::uint64_t>(gpu.free_bytes / kFullBatchBytes, 1, most_per_gpu);
    gpus_[gpu.ordinal] = {std::make_unique<Semaphore>(sharers), gpu.free_bytes / sharers};
  }
}

std::unique_ptr<Worker> Executor::take_idle(SharedGpu& gpu) {
  const std::lock_guard lock(mutex_);
  if (gpu.idle.empty()) return nullptr;
  std::unique_ptr<Worker> worker = std::move(gpu.idle.back());
  gpu.idle.pop_back();
  return worker;
}

void Executor::keep_for_later(SharedGpu& gpu, std::unique_ptr<Worker> worker) {
  if (!worker || !worker->unload()) return;
  const std::lock_guard lock(mutex_);
  gpu.idle.push_back(std::move(worker));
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
  std::unique_ptr<Worker> worker;
  if (job.load.backend == Backend::emulator) {
    std::optional<Semaphore::Held> core(std::in_place, cores_);
    const Job yielding = yielding_its_core(job, cores_, core);
    return is_program ? run_program(yielding) : run_calls(yielding, worker, expected_, 1);
  }
  SharedGpu& gpu = gpus_.at(job.load.gpu);
  if (is_program) {
    const Semaphore::Held turn(*gpu.turns);
    return run_program(job);
  }
  const auto answers = costly_answers(job.calls());
  const Semaphore::Held turn(*gpu.turns);
  worker = take_idle(gpu);
  JobResult result = run_calls(job, worker, expected_, cores_.count());
  // Faulty code may have damaged the process that it ran in.
  if (result.findings.empty()) keep_for_later(gpu, std::move(worker));
  worker.reset();
  return result;
}

}  // namespace assay
