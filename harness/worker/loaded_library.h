#pragma once

#include <memory>
#include <optional>

#include "harness/model/protocol.h"
#include "harness/observers/races/checkers.h"
#include "harness/observers/recorders/recorders.h"
#include "harness/runtime/runtime.h"
#include "harness/symbolic/device.h"
#include "harness/worker/channel.h"

namespace assay::worker {

// The user's library, with the runtime and the device under it. A GPU is slow to open, so it stays
// open from one library to the next.
class LoadedLibrary {
 public:
  LoadedLibrary(Channel& channel, std::function<void(const std::string& cannot_run)> stop);

  void open_device(const LoadRequest& load);
  void load(const Request& request);
  void unload();
  // The device's settings for the code that this request runs.
  void begin(const Request& request);

  // Null between libraries.
  runtime::Runtime* runtime() { return runtime_ ? &*runtime_ : nullptr; }
  // Null unless that is the device.
  symbolic::SymbolicDevice* symbolic_device() { return symbolic_; }
  Heartbeat& heartbeat() { return channel_.heartbeat(); }
  void* handle() const { return library_; }
  void* symbol() const { return symbol_; }
  FindingLog& log() { return log_; }
  // Moves all that has been found into the outcome.
  void collect(Outcome& outcome);

 private:
  void copy_findings(Outcome& outcome);
  void send_findings_so_far();

  Channel& channel_;
  runtime::WorkerCalls calls_;
  FindingLog log_;
  std::optional<observers::Checkers> checkers_;
  std::unique_ptr<observers::Recorder> recorder_;
  std::unique_ptr<Device> device_;
  symbolic::SymbolicDevice* symbolic_ = nullptr;
  std::optional<runtime::Runtime> runtime_;
  void* library_ = nullptr;
  void* symbol_ = nullptr;
};

std::vector<GpuRecord> list_gpus();

}  // namespace assay::worker
