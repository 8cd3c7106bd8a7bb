#include "harness/runtime/runtime.h"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>

#include "harness/runtime/kernel_launch.h"
#include "harness/runtime/launch_limits.h"
#include "harness/runtime/transfer.h"
#include "harness/runtime/undefined_bytes.h"

namespace assay::runtime {
namespace {

std::atomic<Runtime*> current_runtime = nullptr;

// For code that comes with no counts. Any block fits with this many.
constexpr std::uint32_t kAssumedRegisters = 32;

}  // namespace

Runtime::Runtime(Device& used_device, FindingLog& used_log, const LoadRequest& load,
                 const std::string& library_path, Heartbeat& heartbeat, WorkerCalls worker)
    : device(used_device),
      log(used_log),
      info(device.info()),
      may_overlap(load.may_overlap),
      is_emulated(load.backend == Backend::emulator),
      is_emulated_program(is_emulated && load.symbol == "main"),
      lines(library_path, load.library_folders),
      memory(device),
      modules(device, memory, load.modules),
      capabilities_(load.capabilities),
      heartbeat_(heartbeat),
      worker_(std::move(worker)) {
  undefined_copies.listen(worker_.findings_changed);
  current_runtime = this;
}

Runtime::~Runtime() { current_runtime = nullptr; }

Runtime& Runtime::current() { return *current_runtime; }

Runtime* Runtime::current_if_any() {
  Runtime* runtime = current_runtime;
  return runtime != nullptr && runtime->process_ == getpid() ? runtime : nullptr;
}

bool Runtime::has_concurrent_managed_access() {
  return ask(
      [](Capability capability) { return limits_of(capability.device).concurrent_managed_access; });
}

std::unique_lock<std::recursive_mutex> Runtime::enter(const char* function) {
  // Before the lock, which a thread that the child lacks may hold.
  if (getpid() != process_)
    stop(fmt::format("the CUDA runtime shim lacks calls from a forked child: {}", function));
  return std::unique_lock(mutex);
}

cudaError_t Runtime::call(const char* function, const std::function<void()>& body) {
  if (!WorkQueue::is_in_host_function()) return call_anywhere(function, body);
  return call_anywhere(function, [] {
    throw ApiError{cudaErrorNotPermitted,
                   "a host function or stream callback may make no CUDA call", Kind::runtime_error};
  });
}

cudaError_t Runtime::call_anywhere(const char* function, const std::function<void()>& body) {
  const auto lock = enter(function);
  const bool was_in_call = std::exchange(is_in_call, true);
  cudaError_t result = cudaSuccess;
  stop_on_failure([&] {
    watch.unprotect();
    try {
      thread_local bool has_entered = false;
      if (!std::exchange(has_entered, true)) device.enter_thread();
      body();
    } catch (const ApiError& error) {
      errors.record(function, error, error.line.empty() ? lines.here() : error.line);
      result = error.code;
    }
    if (errors.have_changed()) worker_.findings_changed();
    ++calls_;
    watch.protect();
  });
  is_in_call = was_in_call;
  return result;
}

void Runtime::stop_on_failure(const std::function<void()>& body) {
  try {
    body();
  } catch (const DeviceLost&) {
    stop({});
  } catch (const std::bad_alloc&) {
    stop("the worker ran out of memory");
  } catch (const std::exception& error) {
    stop(error.what());
  }
}

bool Runtime::may_signal_host(const KernelLaunch& kernel) {
  return is_emulated && !memory.host_ranges().empty() &&
         modules.kernel(kernel.function).may_signal_host;
}

void Runtime::run(const Operation& operation, Work& work, const WaitForHost& wait_for_host) {
  try {
    run_action(operation, work, wait_for_host);
  } catch (const ApiError& error) {
    // The memory has gone since the call, which has returned.
    log.add({.kind = error.fault.value_or(Kind::runtime_error),
             .message = fmt::format("{}: {}", work.what, error.why),
             .file = work.line});
  }
  if (operation.as<Free>() == nullptr) pools.check_mapped(work.footprint, work.what, work.line);
  if (!work.line.empty()) note_progress();
}

void Runtime::run_action(const Operation& operation, Work& work, const WaitForHost& wait_for_host) {
  if (const auto* kernel = operation.as<KernelLaunch>()) {
    ++heartbeat_.launches;
    run_launch(*this, work, *kernel, wait_for_host);
  } else if (const auto* copy = operation.as<Memcpy>()) {
    heartbeat_.only_copies = !modules.has_kernels();
    run_memcpy(*this, work, *copy);
  } else if (const auto* set = operation.as<Memset>()) {
    run_memset(*this, work, *set);
  } else if (const auto* allocation = operation.as<Allocate>()) {
    pools.run(*allocation, work.stream);
  } else if (const auto* freed = operation.as<Free>()) {
    pools.run(*freed);
  } else if (const auto* attach = operation.as<Attach>()) {
    if (memory.holding(attach->allocation, 1) == nullptr) return;
    Allocation& managed = memory.at(attach->allocation);
    managed.earlier_attachment = std::exchange(managed.attachment, attach->attachment);
    managed.attached_at = {work.stream, work.tick};
  } else if (const auto* record = operation.as<RecordEvent>()) {
    device.record_event(*record->event, work.stream);
  } else if (const auto* wait = operation.as<WaitEvent>()) {
    device.wait_event(work.stream, *wait->event);
  } else if (operation.as<DestroyStream>() != nullptr) {
    // The caller's wait for the default stream must still cover this work.
    streams.wait_on_device(work.stream);
    device.destroy_stream(work.stream);
    memory.detach(work.stream);
  }
}

void Runtime::stop(const std::string& cannot_run) {
  worker_.stop(cannot_run);
  std::abort();
}

std::uint32_t Runtime::registers(const Kernel& kernel, int capability) {
  std::uint32_t counted = kernel.info.registers;
  if (counted == 0) {
    if (!registers_.contains(capability)) registers_[capability] = worker_.registers(capability);
    const RegisterCounts& modules_counts = registers_[capability];
    const bool is_known = kernel.module < modules_counts.size() &&
                          modules_counts[kernel.module].contains(kernel.symbol);
    counted = is_known ? modules_counts[kernel.module].at(kernel.symbol) : kAssumedRegisters;
  }
  return registers_within_limits(capability, kernel.info, counted);
}

void* Runtime::allocate(const char* function, std::uint64_t size, MemoryKind kind) {
  if (size == 0) return nullptr;
  const std::string line = lines.here();
  const Address address = memory.allocate(
      {.size = size, .kind = kind, .name = fmt::format("{}({})", function, line), .line = line});
  errors.allocated(size);
  return pointer_to(address);
}

void Runtime::reset() {
  captures.clear();
  streams.destroy_all();
  graph_execs.clear();
  graphs = {};
  pools.clear();
  for (const auto& texture : std::exchange(textures, {})) device.destroy_texture(texture.first);
  texture_references.reset();
  arrays.clear();
  for (const auto& entry : memory.live()) note_undefined_in_host_memory(*this, entry.second);
  memory.release_user_allocations();
  modules.unload();
  device_flags = 0;
  cache_preference = cudaFuncCachePreferNone;
  // A GPU may refuse another size for a heap that has been used.
  for (const auto& [limit, value] : std::exchange(limits, {})) {
    if (limit == cudaLimitStackSize || (is_emulated && limit == cudaLimitMallocHeapSize))
      device.set_limit(limit, default_limit(static_cast<cudaLimit>(limit)));
  }
}

// Host functions that have not started never will: what they use may have been destroyed by now.
void Runtime::finish_program() {
  captures.clear();
  if (const Work* lost = queue.abandon()) {
    log.add({.kind = Kind::stream_order,
             .severity = Severity::warning,
             .message = fmt::format("the program ended before {} did, so that was not checked",
                                    lost->describe()),
             .file = lost->line,
             .advice = "Synchronize before the program ends."});
  }
  if (queue.is_empty()) return streams.synchronize();
  device.synchronize();
}

bool Runtime::handle_trap(void* context) {
  const std::lock_guard lock(mutex);
  return watch.handle_trap(context);
}

Fault Runtime::handle_fault(Address address, void* context) {
  const std::lock_guard lock(mutex);
  if (watch.handle_fault(address, context)) return Fault::try_again;
  const std::string line = lines.here();
  const Allocation* freed = memory.freed_at(address);
  if (freed == nullptr && memory.live_at(address) == nullptr) return Fault::unexplained;
  if (freed != nullptr && freed->is_on_host()) {
    log.add({.kind = Kind::use_after_free,
             .message = fmt::format("host code touches {}, which has been freed",
                                    memory.describe(address)),
             .file = line});
  } else {
    log.add(
        {.kind = Kind::host_access,
         .message = fmt::format("host code touches device memory at {}", memory.describe(address)),
         .file = line,
         .advice = "Only kernels and CUDA calls can use a device pointer. Copy the bytes with "
                   "cudaMemcpy."});
  }
  return Fault::reported;
}

void Runtime::copy_findings(Outcome& outcome) {
  FindingLog all;
  for (const Finding& finding : log.findings()) all.add(finding);
  errors.add_findings(all);
  outcome.findings = all.take();
  outcome.undefined_copies = undefined_copies.findings();
  for (Finding& finding : outcome.findings) lines.resolve(finding);
  for (Finding& finding : outcome.undefined_copies) lines.resolve(finding);
}

}  // namespace assay::runtime
