#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "harness/base/process.h"
#include "harness/execute/stopwatch.h"
#include "harness/model/build.h"
#include "harness/model/protocol.h"

namespace assay {

// Collects what a worker writes to one descriptor.
class OutputCapture {
 public:
  OutputCapture();
  int descriptor() const { return file_.get(); }
  // What has been written since the last call.
  std::string drain();

 private:
  Descriptor file_;
  off_t drained_ = 0;
};

// A worker process, from the outside. Whatever happens to it comes back as an Outcome.
class Worker {
 public:
  // `input` becomes its standard input; -1 gives it none. Throws CannotRun.
  explicit Worker(int input = -1);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  using Listener = std::function<void(const std::string& out, const std::string& err)>;
  // `listen` hears what the user's code prints, as it comes.
  Outcome ask(const Request& request, const Timeouts& timeouts, const Listener& listen = {});

  // Where the register counts of the assigned code come from, should the worker ask for them.
  void use_registers(RegisterSource source) { registers_ = std::move(source); }

  // Whether the last request gave host code bytes that a sample of blocks does not determine.
  bool saw_undetermined() const { return heartbeat_->saw_undetermined; }
  bool lacked_gpu_memory() const { return heartbeat_->lacked_gpu_memory; }
  bool only_copies() const { return heartbeat_->only_copies; }
  std::uint64_t instructions() const { return heartbeat_->instructions; }
  std::uint64_t right_batches() const { return heartbeat_->right_batches; }
  bool runs_trusted_side() const { return heartbeat_->runs_trusted_side; }
  bool has_ended() const { return !process_; }
  // Those of the load request's capabilities that the run so far speaks for.
  std::vector<Capability> covered_capabilities() const;
  // Makes it ready for another load, or returns false if a new one must take its place.
  bool unload();

 private:
  bool becomes_readable(int milliseconds);
  std::optional<Outcome> take_reply();
  Outcome await_outcome(const Timeouts& timeouts, bool runs_program,
                        const std::function<void()>& tick);
  Outcome explain_death(bool runs_program);
  Outcome with_findings_so_far(Outcome outcome);
  void await_forked_children(Outcome& outcome);

  OutputCapture out_, err_;
  Descriptor channel_;  // none once it has closed
  Outcome so_far_;
  Backend backend_ = Backend::emulator;
  Heartbeat* heartbeat_ = nullptr;
  std::optional<Process> process_;
  std::vector<Capability> capabilities_;
  RegisterSource registers_;
  std::uint64_t loads_ = 0;
};

// Throws CannotRun, with the reason, if there is none.
std::vector<GpuRecord> find_gpus();

}  // namespace assay
