#include "harness/execute/worker.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "harness/base/files.h"

namespace assay {
namespace {

// With the channel closed, nothing tells when the process ends.
constexpr int kShortTickMilliseconds = 2;
constexpr int kSecondsForForkedChildren = 2;

std::string worker_program() {
  for (const char* relative :
       {"assay-worker", "../libexec/assay/assay-worker", "../../assay-worker"}) {
    const std::filesystem::path found = find_program(program_folder() / relative);
    if (!found.empty()) return found;
  }
  throw CannotRun(
      "there is no assay-worker: assay must be built with a CUDA toolkit to run kernels");
}

[[noreturn]] void fail_to_start() {
  throw CannotRun(fmt::format("cannot start a worker: {}", std::strerror(errno)));
}

RegisterAnswer answer_from(const RegisterSource& source, int capability) {
  try {
    return {source ? source(capability) : RegisterCounts()};
  } catch (const CannotRun& error) {
    return {.cannot_run = error.what()};
  }
}

std::string reason_in(const Heartbeat& heartbeat) {
  return {heartbeat.cannot_run.data(),
          strnlen(heartbeat.cannot_run.data(), heartbeat.cannot_run.size())};
}

}  // namespace

OutputCapture::OutputCapture() : file_(memory_file()) { fcntl(file_.get(), F_SETFL, O_APPEND); }

std::string OutputCapture::drain() {
  std::string text(std::max<off_t>(lseek(file_.get(), 0, SEEK_END) - drained_, 0), '\0');
  if (text.empty()) return text;
  text.resize(std::max<ssize_t>(pread(file_.get(), text.data(), text.size(), drained_), 0));
  drained_ += static_cast<off_t>(text.size());
  // Endless printing must not fill the machine's memory.
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, drained_);
  return text;
}

Worker::Worker(int input) {
  const std::string program = worker_program();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_to_start();
  channel_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  const timeval within_a_message{.tv_sec = 120};
  for (const int direction : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(ends[0], SOL_SOCKET, direction, &within_a_message, sizeof within_a_message);

  const Descriptor shared = memory_file(std::string(sizeof(Heartbeat), '\0'));
  process_.emplace(Invocation{{program}}, std::vector{input, out_.descriptor(), err_.descriptor(),
                                                      far_end.get(), shared.get()});
  void* mapped =
      mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, shared.get(), 0);
  if (mapped == MAP_FAILED) fail_to_start();
  heartbeat_ = static_cast<Heartbeat*>(mapped);
}

Worker::~Worker() { munmap(heartbeat_, sizeof(Heartbeat)); }

bool Worker::becomes_readable(int milliseconds) {
  pollfd channel{channel_.get(), POLLIN};
  return poll(&channel, 1,
              channel.fd < 0 ? std::min(milliseconds, kShortTickMilliseconds) : milliseconds) > 0;
}

std::optional<Outcome> Worker::take_reply() {
  try {
    Reply reply = receive_reply(channel_.get());
    if (reply.type == Reply::Type::outcome) return std::move(reply.outcome);
    if (reply.type == Reply::Type::findings_so_far) {
      so_far_ = std::move(reply.outcome);
    } else {
      send_registers(channel_.get(), answer_from(registers_, reply.capability));
    }
  } catch (const ChannelClosed&) {
    channel_ = Descriptor();  // the process may live on, as after exec
  }
  return std::nullopt;
}

Outcome Worker::await_outcome(const Timeouts& timeouts, bool runs_program,
                              const std::function<void()>& tick) {
  for (Stopwatch stopwatch(timeouts, *heartbeat_);;) {
    if (becomes_readable(kTickMilliseconds)) {
      if (std::optional<Outcome> outcome = take_reply()) return std::move(*outcome);
    } else if (heartbeat_->has_given_up) {
      return with_findings_so_far({});
    } else if (process_->has_ended() && !becomes_readable(0)) {
      return with_findings_so_far(explain_death(runs_program));
    }
    tick();
    stopwatch.tick();
    if (timeouts.has_failed && stopwatch.seconds() > timeouts.seconds_once_failed &&
        timeouts.has_failed(so_far_.findings)) {
      return with_findings_so_far({.cannot_run = "stopped, since it has already failed"});
    }
    if (stopwatch.has_run_out()) return with_findings_so_far(stopwatch.verdict());
  }
}

Outcome Worker::with_findings_so_far(Outcome outcome) {
  outcome.findings.insert(outcome.findings.begin(), so_far_.findings.begin(),
                          so_far_.findings.end());
  outcome.undefined_copies = std::move(so_far_.undefined_copies);
  outcome.worker_ends = true;
  return outcome;
}

Outcome Worker::explain_death(bool runs_program) {
  Outcome outcome;
  if (runs_program) await_forked_children(outcome);
  const ExitInfo ending = process_->wait();
  process_.reset();
  if (runs_program && ending.signal == 0) {
    outcome.exit_status = ending.status;
    if (backend_ == Backend::gpu) {
      outcome.cannot_run =
          "the program ended by exec or a raw system call, so its last work on the GPU and the "
          "guard zones were not checked";
    }
    return outcome;
  }
  const std::string how = ending.signal == 0
                              ? fmt::format("ended the process with status {}", ending.status)
                              : fmt::format("was ended by a signal: {}", strsignal(ending.signal));
  outcome.findings.push_back(
      {.kind = Kind::crash,
       .message = "the host code " + how,
       .advice = ending.signal == SIGKILL ? "The system does this when memory runs out." : ""});
  return outcome;
}

// One that outlives the program may yet call CUDA. Each holds the channel until it ends or execs.
void Worker::await_forked_children(Outcome& outcome) {
  for (int waited = 0; channel_.get() >= 0 && !heartbeat_->has_given_up;) {
    if (becomes_readable(kTickMilliseconds)) return;
    if (process_->has_ended()) waited += kTickMilliseconds;
    if (waited < 1000 * kSecondsForForkedChildren) continue;
    return outcome.findings.push_back(
        {.kind = Kind::hang,
         .severity = Severity::warning,
         .message = fmt::format("a forked child was still running {} s after the program ended, "
                                "and was stopped",
                                kSecondsForForkedChildren),
         .advice = "Wait for it before the program ends."});
  }
}

Outcome Worker::ask(const Request& request, const Timeouts& timeouts, const Listener& listen) {
  heartbeat_->saw_undetermined = false;
  heartbeat_->lacked_gpu_memory = false;
  if (request.action == Request::Action::load) {
    capabilities_ = request.load.capabilities;
    backend_ = request.load.backend;
    for (std::atomic<bool>& needs_own_run : heartbeat_->needs_own_run) needs_own_run = false;
    ++loads_;
  }
  const auto pass_on_output = [&] {
    const std::string out = out_.drain(), err = err_.drain();
    if (listen && out.size() + err.size() != 0) listen(out, err);
  };
  so_far_ = {};
  heartbeat_->launches = 0;
  try {
    send_request(channel_.get(), request);
  } catch (const ChannelClosed&) {
    channel_ = Descriptor();
  }
  Outcome outcome =
      await_outcome(timeouts, request.action == Request::Action::run_program, pass_on_output);
  if (outcome.exit_status && process_) await_forked_children(outcome);
  if (heartbeat_->has_given_up) {
    outcome.cannot_run = reason_in(*heartbeat_);
    outcome.worker_ends = true;
    outcome.exit_status.reset();
  }
  outcome.launches = heartbeat_->launches;
  if (outcome.worker_ends) process_.reset();
  pass_on_output();
  return outcome;
}

bool Worker::unload() {
  // A worker keeps a descriptor for each library that it has loaded.
  constexpr std::uint64_t kMostLoads = 100;
  return !has_ended() && loads_ < kMostLoads &&
         !ask({.action = Request::Action::unload}, {.seconds = 30}).worker_ends;
}

std::vector<Capability> Worker::covered_capabilities() const {
  std::vector<Capability> covered;
  for (std::size_t i = 0; i < capabilities_.size(); ++i) {
    if (i == 0 || !heartbeat_->needs_own_run[i]) covered.push_back(capabilities_[i]);
  }
  return covered;
}

std::vector<GpuRecord> find_gpus() {
  Outcome outcome = Worker().ask({.action = Request::Action::list_gpus}, {.seconds = 120});
  if (!outcome.gpus.empty()) return std::move(outcome.gpus);
  if (!outcome.findings.empty())
    throw CannotRun("the NVIDIA driver does not answer: " + outcome.findings[0].message);
  throw CannotRun(outcome.cannot_run.empty() ? "the NVIDIA driver finds no GPU"
                                             : outcome.cannot_run);
}

}  // namespace assay
