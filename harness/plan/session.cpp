#include "harness/plan/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/base/text.h"
#include "harness/execute/worker.h"

namespace assay {
namespace {

// Empty for "all".
std::set<int> parse_devices(const std::string& list) {
  if (list.empty()) return {0};
  if (list == "all") return {};
  std::set<int> ordinals;
  for (const std::string_view piece : split(list, ',')) {
    const std::optional<std::uint64_t> ordinal = parse_unsigned(trim(piece));
    if (!ordinal || *ordinal > 1023)
      throw UsageError(fmt::format("--device: '{}' is neither a list such as 0,1 nor 'all'", list));
    ordinals.insert(static_cast<int>(*ordinal));
  }
  return ordinals;
}

}  // namespace

std::string_view name_of(Depth depth) {
  constexpr std::array kNames = {"quick", "standard", "deep"};
  return kNames.at(static_cast<std::size_t>(depth));
}

JobSpec on_emulator(JobSpec spec) {
  static const Runner emulator;
  spec.runner = &emulator;
  spec.capabilities.resize(1);
  return spec;
}

// Deep cases need all of a card's memory.
Session::Session(const CheckSettings& settings)
    : Session(settings, settings.depth == Depth::deep ? 1 : settings.jobs) {}

Session::Session(const RunSettings& settings, unsigned most_jobs_per_gpu)
    : settings_(settings), cores_(settings.jobs), cache_(Cache::from_environment()) {
  if (settings.backend == Backend::emulator && !settings.devices.empty()) {
    throw UsageError("--device chooses GPUs, and --backend emulator uses none");
  }
  if (settings.backend != Backend::gpu) runners_.emplace_back();
  if (settings.backend != Backend::emulator) add_gpus();
  executor_.emplace(cores_, gpus(), most_jobs_per_gpu);
}

Job Session::job_for(const JobSpec& spec, std::string symbol) const {
  const Runner& runner = *spec.runner;
  Build build = spec.debug_code ? spec.source->build(*spec.debug_code, true)
                : runner.backend == Backend::gpu
                    ? spec.source->assemble(*spec.ptx, runner.gpu.capability)
                    : *spec.ptx;
  return {
      .load = {.backend = runner.backend,
               .gpu = runner.gpu.ordinal,
               .capabilities = spec.capabilities,
               .library = build.host->image,
               .may_overlap = build.host->may_overlap,
               .modules = std::move(build.modules),
               .library_folders = std::move(build.library_folders),
               .symbol = std::move(symbol),
               .threads =
                   settings_.filters_conflicts ? std::min(settings_.jobs, available_cores()) : 0},
      .registers = registers_of(*spec.source, *spec.ptx),
      .is_debug_build = spec.debug_code.has_value(),
      .accepted = spec.variant->options.accepted,
      .seed = settings_.seed,
      .timeout_seconds = settings_.timeout_seconds};
}

Job Session::make_job(const JobSpec& spec, const Contract& contract,
                      std::vector<Case> cases) const {
  Job job = job_for(spec, "assay_" + contract.name);
  job.work = EntryCalls{&contract, std::move(cases), spec.variant->options.search};
  return job;
}

Job Session::make_job(const JobSpec& spec, WholeProgram program) const {
  Job job = job_for(spec, "main");
  job.work = std::move(program);
  return job;
}

CaseRequest Session::limits_for(const Runner& runner) const {
  CaseRequest request;
  if (runner.backend == Backend::emulator) return request;
  request.target = Target::gpu;
  request.gpu_threads = std::uint64_t{limits_of(runner.gpu.capability).threads_per_multiprocessor} *
                        runner.gpu.multiprocessors;
  request.gpu_free_bytes = executor_->share_of_memory(runner.gpu.ordinal);
  return request;
}

void Session::add_gpus() {
  std::set<int> ordinals = parse_devices(settings_.devices);
  std::vector<GpuRecord> present;
  try {
    present = find_gpus();
  } catch (const CannotRun& error) {
    if (settings_.backend == Backend::gpu || !settings_.devices.empty()) {
      runners_.push_back(
          {.backend = Backend::gpu, .problem = fmt::format("no GPU: {}", error.what())});
    } else if (std::error_code ignored; std::filesystem::exists("/dev/nvidiactl", ignored)) {
      unused_gpu_ =
          fmt::format("This machine seems to have a GPU, but it was not used: {}", error.what());
    }
    return;
  }
  if (ordinals.empty()) {
    for (const GpuRecord& gpu : present) ordinals.insert(gpu.ordinal);
  }
  for (const std::size_t ordinal : ordinals) {
    runners_.push_back(ordinal < present.size()
                           ? Runner{Backend::gpu, present[ordinal]}
                           : Runner{Backend::gpu,
                                    {.name = fmt::format("GPU {}", ordinal)},
                                    fmt::format("there is no GPU {}: this machine has {}", ordinal,
                                                present.size())});
  }
}

std::vector<GpuRecord> Session::gpus() const {
  std::vector<GpuRecord> usable;
  for (const Runner& runner : runners_) {
    if (runner.backend == Backend::gpu && runner.problem.empty()) usable.push_back(runner.gpu);
  }
  return usable;
}

const std::vector<std::unique_ptr<Compiler>>& Session::compilers(const Words& language_flags) {
  // A command that repeats a row gives the file's flags too.
  Words flags = language_flags;
  for (const std::string& flag : settings_.nvcc_flags) std::erase(flags, flag);
  flags = flags + settings_.nvcc_flags;
  if (compilers_.contains(flags)) return compilers_[flags];
  std::vector<std::unique_ptr<Compiler>> found;
  for (const std::string& nvcc : settings_.nvccs.empty() ? Words{""} : settings_.nvccs) {
    Toolkit toolkit = find_toolkit(nvcc, flags);
    // Rows are known by the toolkit's version.
    for (const auto& earlier : found) {
      if (earlier->toolkit().version == toolkit.version)
        throw UsageError(fmt::format("--nvcc: two of them are CUDA {}", toolkit.version));
    }
    found.push_back(std::make_unique<Compiler>(std::move(toolkit), cache_, cores_));
  }
  return compilers_[flags] = std::move(found);
}

void Session::describe(Report& report) const {
  report.seed = settings_.seed;
  report.gpus = gpus();
  if (!compilers_.empty()) {
    for (const auto& compiler : compilers_.begin()->second)
      report.toolkits.push_back(compiler->toolkit().version);
  }
  if (!unused_gpu_.empty()) report.notes.push_back(unused_gpu_);
}

}  // namespace assay
