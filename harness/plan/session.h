#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/compile/compiler.h"
#include "harness/execute/executor.h"
#include "harness/execute/user_algorithms.h"
#include "harness/plan/settings.h"
#include "harness/plan/variants.h"

namespace assay {

// Somewhere to run a build: the emulator, or one GPU.
struct Runner {
  Backend backend = Backend::emulator;
  GpuRecord gpu;
  std::string problem;  // why it cannot run anything, though it was asked for
};

// Which code a Job runs, and where.
struct JobSpec {
  const Variant* variant = nullptr;
  BuildSource* source = nullptr;
  const Build* ptx = nullptr;  // the optimised build for the first capability
  const Runner* runner = nullptr;
  std::vector<Capability> capabilities;
  std::optional<Architecture> debug_code;  // the one whose -G build runs in its place
};

// The same code in the emulator, for the first capability alone.
JobSpec on_emulator(JobSpec spec);

// The cores, cache, compilers, runners and users' contracts of one command. It alone makes Jobs.
class Session {
 public:
  // Throws UsageError for a bad list of devices.
  explicit Session(const RunSettings& settings) : Session(settings, 1) {}
  explicit Session(const CheckSettings& settings);

  // Any thread may call these. Making a Job may compile, and throw BuildError or CannotRun.
  Job make_job(const JobSpec& spec, const Contract& contract, std::vector<Case> cases) const;
  Job make_job(const JobSpec& spec, WholeProgram program) const;
  JobResult execute(const Job& job) { return executor_->execute(job); }
  SymbolicResult execute_symbolically(const Job& job, const Call& call) {
    return executor_->execute_symbolically(job, call);
  }
  // For long work outside a Job, which holds one of these meanwhile.
  Semaphore& cores() { return cores_; }
  Cache& cache() { return cache_; }

  // What the cases of one Job on this runner may count on.
  CaseRequest limits_for(const Runner& runner) const;
  const std::vector<Runner>& runners() const { return runners_; }
  std::vector<GpuRecord> gpus() const;
  UserContracts& user_contracts() { return user_contracts_; }
  // One for each toolkit, with a file's own flags before the command line's. Found when first asked
  // for. Throws CannotRun or UsageError, as find_toolkit does.
  const std::vector<std::unique_ptr<Compiler>>& compilers(const Words& language_flags = {});
  // Fills in the seed, toolkits and cards, and says why a GPU that is there is not used.
  void describe(Report& report) const;

 private:
  Session(const RunSettings& settings, unsigned most_jobs_per_gpu);
  void add_gpus();
  Job job_for(const JobSpec& spec, std::string symbol) const;

  const RunSettings& settings_;
  Semaphore cores_;
  Cache cache_;
  std::vector<Runner> runners_;
  std::map<Words, std::vector<std::unique_ptr<Compiler>>> compilers_;  // by their flags
  std::string unused_gpu_;
  UserContracts user_contracts_;  // outlives the executor, which keeps answers by contract
  std::optional<Executor> executor_;
};

}  // namespace assay
