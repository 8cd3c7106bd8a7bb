#include "harness/worker/loaded_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "harness/device/gpu.h"
#include "harness/emulator/emulator.h"
#include "harness/worker/host_code.h"

namespace assay::worker {
namespace {

std::unique_ptr<observers::Recorder> make_recorder(Probe probe) {
  if (probe == Probe::coverage) return observers::make_coverage_recorder();
  return probe == Probe::values ? observers::make_value_recorder() : nullptr;
}

void name_kernel(Heartbeat& heartbeat, std::string_view name) {
  if (!name.empty())
    heartbeat.kernel[name.copy(heartbeat.kernel.data(), heartbeat.kernel.size() - 1)] = 0;
  heartbeat.is_in_kernel = !name.empty();
}

// A buffer is named after the line that allocated it.
symbolic::Run with_host_lines(symbolic::Run run, runtime::Runtime& runtime) {
  const auto resolve = [&](symbolic::Obstacle& obstacle) {
    Finding finding{.message = obstacle.reason};
    runtime.lines.resolve(finding);
    obstacle.reason = finding.message;
  };
  std::ranges::for_each(run.forbidden, resolve);
  if (run.stop) resolve(*run.stop);
  return run;
}

}  // namespace

LoadedLibrary::LoadedLibrary(Channel& channel,
                             std::function<void(const std::string& cannot_run)> stop)
    : channel_(channel),
      calls_{std::move(stop), [this] { send_findings_so_far(); },
             [this](int capability) { return channel_.ask_for_registers(capability); }} {
  log_.listen(calls_.findings_changed);
}

void LoadedLibrary::open_device(const LoadRequest& load) {
  if (load.backend == Backend::gpu) {
    if (!device_) device_ = open_gpu(load.gpu, log_, &channel_.heartbeat().lacked_gpu_memory);
    return;
  }
  device_.reset();
  symbolic_ = nullptr;
  std::vector<emulator::Observer*> watchers = checkers_.emplace().observers();
  recorder_ = make_recorder(load.probe);
  if (recorder_) watchers.push_back(recorder_.get());
  device_ = emulator::make_device(
      {.capability = load.capabilities.front(),
       .observers = std::move(watchers),
       .print = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); },
       .progress = &channel_.heartbeat().progress,
       .library_folders = load.library_folders,
       .saw_undetermined = &channel_.heartbeat().saw_undetermined,
       .instructions = &channel_.heartbeat().instructions,
       .name_kernel = std::bind_front(name_kernel, std::ref(channel_.heartbeat())),
       .threads = load.threads},
      log_);
  if (load.probe != Probe::terms && load.probe != Probe::terms_near_input) return;
  // Host code must be told the same as in a check.
  auto symbolic =
      symbolic::make_symbolic_device({.info = device_->info(),
                                      .lockstep = load.capabilities.front().lockstep(),
                                      .follows_input = load.probe == Probe::terms_near_input,
                                      .progress = &channel_.heartbeat().progress,
                                      .library_folders = load.library_folders});
  symbolic_ = symbolic.get();
  device_ = std::move(symbolic);
}

void LoadedLibrary::load(const Request& request) {
  const LoadRequest& load = request.load;
  const std::string path = path_holding(load.library);
  runtime_.emplace(*device_, log_, load, path, channel_.heartbeat(), calls_);
  begin(request);
  library_ = open_library(path);
  if (const void* major = dlsym(library_, "cudaAssayToolkitMajor"))
    runtime_->toolkit_major = *static_cast<const int*>(major);
  symbol_ = dlsym(library_, load.symbol.c_str());
  if (symbol_ != nullptr || load.symbol.empty()) return;
  log_.add({.kind = Kind::build,
            .message = fmt::format("the host code does not export {}", load.symbol),
            .advice = load.symbol == "main"
                          ? "A program needs a main function. For an entry point, use assay check."
                          : "Define it as extern \"C\", and neither static nor inline."});
  calls_.stop({});
}

void LoadedLibrary::unload() {
  dlclose(library_);
  {
    const std::lock_guard lock(runtime_->mutex);
    runtime_->watch.unprotect();
    runtime_->reset();
    while (!runtime_->memory.live().empty())
      runtime_->memory.release(runtime_->memory.live().begin()->first);
  }
  runtime_.reset();
}

void LoadedLibrary::begin(const Request& request) {
  device_->begin_call({request.poison, request.seed, request.hang_budget,
                       request.call.sample_blocks, request.call.poisons_undetermined});
  runtime_->memory.set_poison(request.poison);
}

void LoadedLibrary::copy_findings(Outcome& outcome) {
  if (runtime_) return runtime_->copy_findings(outcome);
  outcome.findings = log_.findings();
}

// At once, since the process may end in a way that runs none of our code.
void LoadedLibrary::send_findings_so_far() {
  Reply reply{.type = Reply::Type::findings_so_far};
  copy_findings(reply.outcome);
  channel_.send(reply);
}

void LoadedLibrary::collect(Outcome& outcome) {
  copy_findings(outcome);
  log_.take();
  if (!runtime_) return;
  runtime_->errors.clear();
  runtime_->undefined_copies.take();
  outcome.kernels.assign(runtime_->launched_kernels.begin(), runtime_->launched_kernels.end());
  runtime_->launched_kernels.clear();
  if (recorder_) outcome.probed = recorder_->take();
  if (symbolic_ != nullptr) outcome.probed = pack(with_host_lines(symbolic_->result(), *runtime_));
}

std::vector<GpuRecord> list_gpus() {
  std::vector<GpuRecord> gpus;
  FindingLog unused;
  for (int ordinal = 0, count = gpu_count(); ordinal < count; ++ordinal) {
    const DeviceInfo info = open_gpu(ordinal, unused)->info();
    gpus.push_back({ordinal, fmt::format("{} (GPU {})", info.name, ordinal), info.capability,
                    info.multiprocessors, info.total_bytes, info.free_bytes, gpu_driver_version()});
  }
  return gpus;
}

}  // namespace assay::worker
