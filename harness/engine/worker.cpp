#include "harness/engine/worker.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "harness/model/files.h"

namespace assay {
namespace {

// Time is counted in ticks, so that a machine that was suspended does not seem to have hung.
constexpr int kTickMilliseconds = 100;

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

Outcome hang_after(double seconds, const Patience& patience) {
  return {.findings = {
              {.kind = Kind::hang,
               .message = fmt::format("no answer and no sign of progress after {:.0f} s", seconds),
               .advice = patience.hang_advice}}};
}

}  // namespace

Capture::Capture() : file_(memory_file()) { fcntl(file_.get(), F_SETFL, O_APPEND); }

std::string Capture::drain() {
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

  const Descriptor shared = memory_file(std::string(sizeof(Pulse), '\0'));
  process_.emplace(Invocation{{program}}, std::vector{input, out_.descriptor(), err_.descriptor(),
                                                      far_end.get(), shared.get()});
  void* mapped = mmap(nullptr, sizeof(Pulse), PROT_READ | PROT_WRITE, MAP_SHARED, shared.get(), 0);
  if (mapped == MAP_FAILED) fail_to_start();
  pulse_ = static_cast<Pulse*>(mapped);
}

Worker::~Worker() { munmap(pulse_, sizeof(Pulse)); }

// Nothing if the worker died first.
std::optional<Outcome> Worker::await_answer(const Patience& patience,
                                            const std::function<void()>& tick) {
  std::uint64_t progress = pulse_->progress;
  double waited = 0, stalled = 0;
  for (pollfd channel{channel_.get(), POLLIN}; poll(&channel, 1, kTickMilliseconds) <= 0;) {
    // A child of the worker may be holding the channel open.
    if (process_->has_ended() && poll(&channel, 1, 0) <= 0) return std::nullopt;
    tick();
    waited += kTickMilliseconds / 1000.0;
    const bool has_moved = std::exchange(progress, pulse_->progress) != pulse_->progress;
    stalled = has_moved ? 0 : stalled + kTickMilliseconds / 1000.0;
    if (waited < patience.seconds && stalled < patience.stalled_seconds.value_or(patience.seconds))
      continue;
    Outcome outcome =
        stalled >= std::min(waited / 2, patience.stalled_seconds.value_or(waited))
            ? hang_after(waited, patience)
            : Outcome{.cannot_run = fmt::format("out of time after {:.0f} s, while still making "
                                                "progress; --timeout allows more",
                                                waited)};
    outcome.worker_ends = true;
    return outcome;
  }
  return receive_outcome(channel_.get());
}

Outcome Worker::explain_death(bool runs_program) {
  for (int tick = 0; tick < 20 && !process_->has_ended(); ++tick)
    poll(nullptr, 0, kTickMilliseconds);
  const bool broke_channel = !process_->has_ended();
  process_->kill();
  const Ending ending = process_->wait();
  if (runs_program && ending.signal == 0)
    return {.worker_ends = true, .exit_status = ending.status};
  const std::string how = broke_channel ? "broke the worker's channel"
                          : ending.signal == 0
                              ? fmt::format("ended the process with status {}", ending.status)
                              : fmt::format("was ended by a signal: {}", strsignal(ending.signal));
  return {.findings = {{.kind = Kind::crash,
                        .message = "the host code " + how,
                        .advice = !broke_channel && ending.signal == SIGKILL
                                      ? "The system does this when memory runs out."
                                      : ""}},
          .worker_ends = true};
}

Outcome Worker::ask(const Request& request, const Patience& patience, const Listener& listen) {
  if (request.action == Request::Action::load) {
    capabilities_ = request.assignment.capabilities;
    for (std::atomic<bool>& parted : pulse_->parted) parted = false;
    ++assignments_;
  }
  const auto pass_on_output = [&] {
    const std::string out = out_.drain(), err = err_.drain();
    if (listen && out.size() + err.size() != 0) listen(out, err);
  };
  std::optional<Outcome> outcome;
  try {
    send_request(channel_.get(), request);
    outcome = await_answer(patience, pass_on_output);
  } catch (const ChannelClosed&) {
    outcome.reset();
  }
  if (!outcome) outcome = explain_death(request.action == Request::Action::run_program);
  if (outcome->worker_ends) process_.reset();
  pass_on_output();
  return std::move(*outcome);
}

std::vector<Capability> Worker::covered_capabilities() const {
  std::vector<Capability> covered;
  for (std::size_t i = 0; i < capabilities_.size(); ++i) {
    if (i == 0 || !pulse_->parted[i]) covered.push_back(capabilities_[i]);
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
