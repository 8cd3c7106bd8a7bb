#pragma once

#include <texture_types.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <mutex>
#include <utility>

#include "harness/base/error.h"
#include "harness/model/protocol.h"
#include "harness/runtime/captures.h"
#include "harness/runtime/errors.h"
#include "harness/runtime/graph_execs.h"
#include "harness/runtime/graphs.h"
#include "harness/runtime/host_lines.h"
#include "harness/runtime/host_watch.h"
#include "harness/runtime/memory.h"
#include "harness/runtime/modules.h"
#include "harness/runtime/pools.h"
#include "harness/runtime/streams.h"
#include "harness/runtime/texture_references.h"
#include "harness/runtime/work_queue.h"

namespace assay::runtime {

// A CUDA array: pitched memory that only textures and copies can reach.
struct Array {
  Address data = 0;
  std::uint64_t width = 0, height = 0, pitch = 0;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};  // as it was asked for
  unsigned flags = 0;
};

// What became of a segfault in host code.
enum class Fault { try_again, reported, unexplained };

// What the runtime needs of the worker that it runs in.
struct WorkerCalls {
  // Ends the worker, since no exception can be thrown through the user's code. It is given the
  // reason why something cannot run, or nothing if a finding in the log says it all.
  std::function<void(const std::string& cannot_run)> stop;
  std::function<void()> findings_changed;
  RegisterSource registers;
};

// The state behind the cuda* functions, for one loaded host library. One exists at a time.
class Runtime {
 public:
  Runtime(Device& device, FindingLog& log, const LoadRequest& load, const std::string& library_path,
          Heartbeat& heartbeat, WorkerCalls worker);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  static Runtime& current();
  // Null between libraries, and in a forked child.
  static Runtime* current_if_any();

  // The answer for the capability under test. Those that would get another need a run of their own.
  template <class Question>
  auto ask(Question answer_for) {
    auto answer = answer_for(capabilities_.front());
    for (std::size_t i = 1; i < capabilities_.size(); ++i) {
      if (!heartbeat_.needs_own_run[i] && answer_for(capabilities_[i]) != answer)
        heartbeat_.needs_own_run[i] = true;
    }
    return answer;
  }

  bool has_concurrent_managed_access();

  // Takes the mutex for a CUDA call.
  std::unique_lock<std::recursive_mutex> enter(const char* function);
  // Runs the body of a CUDA call, and turns what it throws into the call's result.
  cudaError_t call(const char* function, const std::function<void()>& body);
  // For what is allowed in a host function too.
  cudaError_t call_anywhere(const char* function, const std::function<void()>& body);
  static inline thread_local bool is_in_call = false;
  std::uint64_t calls() const { return calls_; }
  void stop_on_failure(const std::function<void()>& body);
  [[noreturn]] void stop(const std::string& cannot_run);
  void note_progress() { ++heartbeat_.progress; }
  // Those of one thread. The first call for a capability may have to wait for the assembler.
  std::uint32_t registers(const Kernel& kernel, int capability);

  // For the work queue: gives an operation to the device.
  void run(const Operation& operation, Work& work, const WaitForHost& wait_for_host);
  bool may_signal_host(const KernelLaunch& kernel);

  // Allocates for the host code's current line.
  void* allocate(const char* function, std::uint64_t size, MemoryKind kind);
  // cudaDeviceReset. It spares the caller's buffers.
  void reset();
  // Waits for what can still end, when the program does.
  void finish_program();
  // These take a signal handler's context.
  Fault handle_fault(Address address, void* context);
  bool handle_trap(void* context);
  // Puts all that has been found into the outcome, with host lines resolved.
  void copy_findings(Outcome& outcome);

  Device& device;
  FindingLog& log;
  const DeviceInfo info;
  const bool may_overlap;
  const bool is_emulated, is_emulated_program;
  // Of the toolkit that built the host code, since CUDA 13 changed some calls' arguments. 0 if
  // unknown.
  int toolkit_major = 0;
  std::recursive_mutex mutex;
  HostLines lines;
  Errors errors;
  Memory memory;
  Modules modules;
  TextureReferences texture_references{device, modules};
  Pools pools{*this};
  Streams streams{*this};
  Graphs graphs;
  GraphExecs graph_execs{*this};
  Captures captures{*this};
  HostWatch watch{*this};
  FindingLog undefined_copies;
  std::set<std::string> launched_kernels;  // their symbols, in this request
  std::map<std::uint64_t, std::pair<cudaResourceDesc, cudaTextureDesc>> textures;
  std::map<Address, Array> arrays;
  unsigned device_flags = 0;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  std::map<int, std::size_t> limits;

 private:
  void run_action(const Operation& operation, Work& work, const WaitForHost& wait_for_host);

  std::uint64_t calls_ = 0;
  std::vector<Capability> capabilities_;
  Heartbeat& heartbeat_;
  WorkerCalls worker_;
  std::map<int, RegisterCounts> registers_;  // by capability
  const pid_t process_ = getpid();

 public:
  WorkQueue queue{*this};  // last, since its threads use the rest until it is destroyed
};

// The frame of every cuda* function.
template <class Body>
cudaError_t cuda_call(const char* function, Body body) {
  Runtime& runtime = Runtime::current();
  return runtime.call(function, [&] { body(runtime); });
}

// Stores a result through a pointer that the host code gave.
template <class T, class Value>
void set_result(T* result, Value value) {
  require(result != nullptr, "the pointer for the result is null");
  *result = static_cast<T>(value);
}

inline void require_our_device(int device) {
  require(device == 0, "there is one device, number 0", cudaErrorInvalidDevice);
}

}  // namespace assay::runtime
