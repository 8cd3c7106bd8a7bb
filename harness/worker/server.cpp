#include "harness/worker/server.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness/worker/entry_call.h"
#include "harness/worker/reference_call.h"
#include "harness/worker/session.h"

namespace assay::worker {
namespace {

// Signal and exit handlers are given no context.
struct Server {
  pid_t process = getpid();
  int channel = -1;
  Session* session = nullptr;
  bool runs_program = false;
} server;

// A broken process may hang in its last report. The engine then says what it can.
constexpr unsigned kSecondsForLastReport = 20;
// With fewer than this from one line, memory that a program never frees is only untidy.
constexpr std::uint64_t kAllocationsThatLeak = 16;

[[noreturn]] void end_with(Outcome outcome) {
  std::signal(SIGALRM, SIG_DFL);
  alarm(kSecondsForLastReport);
  std::fflush(stdout);
  outcome.worker_ends = true;
  server.session->collect(outcome);
  try {
    send_outcome(server.channel, outcome);
  } catch (const ChannelClosed&) {
    _exit(1);
  }
  _exit(0);
}

[[noreturn]] void end_with_crash(const std::string& message) {
  runtime::Runtime* runtime = server.session->runtime();
  server.session->log().add({.kind = Kind::crash,
                             .message = message,
                             .file = runtime != nullptr ? runtime->lines.here() : ""});
  end_with({});
}

void on_fatal_signal(int number, siginfo_t* info, void*) {
  if (getpid() != server.process) _exit(128 + number);
  const bool is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
  if (runtime::Runtime* runtime = server.session->runtime(); is_access && runtime != nullptr) {
    const runtime::Fault fault = runtime->handle_fault(runtime::address_of(info->si_addr));
    if (fault == runtime::Fault::try_again) return;
    if (fault == runtime::Fault::reported) end_with({});
  }
  end_with_crash(fmt::format("the host code crashed: {}", strsignal(number)));
}

void warn_of_leaks(runtime::Runtime& runtime) {
  std::map<std::string, std::uint64_t> live_by_line;
  for (const auto& entry : runtime.memory.live()) ++live_by_line[entry.second.line];
  for (const auto& [line, count] : live_by_line) {
    if (line.empty() || count < kAllocationsThatLeak) continue;
    runtime.log.add(
        {.kind = Kind::leak,
         .severity = Severity::warning,
         .message = fmt::format("{} allocations from this line were never freed", count),
         .file = line});
  }
}

void on_process_exit(int status, void*) {
  if (getpid() != server.process) return;
  if (!server.runs_program) end_with_crash(fmt::format("the host code called exit({})", status));
  // A kernel's fault may show only now.
  runtime::cuda_call("exit", [](runtime::Runtime& runtime) {
    runtime.streams.await_all();
    runtime.device.check_guards();
    warn_of_leaks(runtime);
  });
  std::fflush(nullptr);
  end_with({.exit_status = status & 0xff});
}

void catch_endings() {
  // A stack overflow leaves no room on the stack itself.
  static std::array<char, 1 << 20> handler_stack;
  const stack_t stack{handler_stack.data(), 0, handler_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    sigaction(number, &action, nullptr);
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
}

[[noreturn]] void run_program(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  server.runs_program = true;
  const auto main_function =
      reinterpret_cast<int (*)(int, char**, char**)>(server.session->symbol());
  std::exit(main_function(static_cast<int>(words.size()), arguments.data(), environ));
}

Outcome answer(Session& session, const Request& request) {
  switch (request.action) {
    case Request::Action::list_gpus:
      return {.gpus = list_gpus()};
    case Request::Action::load:
      session.open_device(request.assignment);
      // Exit handlers run newest first: the user's, then ours, and only then the driver's.
      on_exit(on_process_exit, nullptr);
      session.load(request);
      return {};
    case Request::Action::unload:
      session.unload();
      return {};
    case Request::Action::describe_reference:
      return describe_reference(request.assignment);
    case Request::Action::call_reference:
      return call_reference(request.assignment, request.call);
    case Request::Action::run_program:
      run_program(request.program_arguments);
    default:
      session.begin(request);
      return call_entry_point(*session.runtime(), session.symbol(), request);
  }
}

Pulse& map_pulse() {
  void* shared =
      mmap(nullptr, sizeof(Pulse), PROT_READ | PROT_WRITE, MAP_SHARED, kPulseDescriptor, 0);
  if (shared == MAP_FAILED) {
    std::fputs("assay-worker is started by assay, not by hand\n", stderr);
    _exit(static_cast<int>(ExitStatus::usage));
  }
  close(kPulseDescriptor);
  return *static_cast<Pulse*>(shared);
}

}  // namespace

void serve() {
  Session session(map_pulse(), [](const std::string& reason) { end_with({.cannot_run = reason}); });
  server.session = &session;
  // Out of the way of the user's own descriptors, and of its children.
  server.channel = fcntl(kChannelDescriptor, F_DUPFD_CLOEXEC, 200);
  close(kChannelDescriptor);
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  catch_endings();
  try {
    for (;;) {
      Outcome outcome = answer(session, receive_request(server.channel));
      std::fflush(stdout);
      session.collect(outcome);
      send_outcome(server.channel, outcome);
    }
  } catch (const ChannelClosed&) {
    _exit(0);
  } catch (const DeviceLost&) {
    end_with({});
  } catch (const CannotRun& error) {
    end_with({.cannot_run = error.what()});
  } catch (const std::exception& error) {
    end_with_crash(fmt::format("the host code threw an exception: {}", error.what()));
  }
}

}  // namespace assay::worker
