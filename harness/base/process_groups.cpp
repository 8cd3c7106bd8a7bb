#include "harness/base/process_groups.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <new>

#include "harness/base/error.h"
#include "harness/base/interrupt.h"

namespace assay::process_groups {
namespace {

using Table = std::array<std::atomic<pid_t>, 1024>;
constexpr pid_t kReserved = -1;

Table* table = nullptr;  // shared with the watchdog

std::atomic<bool> catches_interrupt = false, was_interrupted = false;

void kill_groups() {
  for (const auto& group : *table) {
    if (const pid_t id = group; id > 0) kill(-id, SIGKILL);
  }
}

void end_by_signal(int number) {
  if (catches_interrupt && number != SIGHUP && !was_interrupted.exchange(true)) return;
  kill_groups();
  for (const auto& group : *table) {
    if (const pid_t id = group; id > 0) waitpid(id, nullptr, 0);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// No handler runs for SIGKILL, but the pipe closes all the same.
[[noreturn]] void watch(int pipe) {
  setsid();
  dup2(pipe, 0);
  closefrom(1);
  char byte = 0;
  while (read(0, &byte, 1) < 0 && errno == EINTR) {
  }
  kill_groups();
  _exit(0);
}

bool start_watchdog() {
  void* memory =
      mmap(nullptr, sizeof(Table), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  if (memory == MAP_FAILED || pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  table = new (memory) Table{};
  const pid_t watchdog = fork();
  if (watchdog == 0) watch(ends[0]);
  close(ends[0]);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the caller ignores, as under nohup, stays ignored.
    if (std::signal(number, end_by_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  return watchdog > 0;
}

}  // namespace

std::size_t reserve_slot() {
  static const bool watched = start_watchdog();
  for (std::size_t index = 0; watched && index < table->size(); ++index) {
    pid_t free = 0;
    if ((*table)[index].compare_exchange_strong(free, kReserved)) return index;
  }
  throw CannotRun("cannot start another process");
}

std::atomic<pid_t>& slot(std::size_t index) { return (*table)[index]; }

}  // namespace assay::process_groups

void assay::catch_first_interrupt() {
  process_groups::slot(process_groups::reserve_slot()) = 0;  // the handlers are now in place
  process_groups::catches_interrupt = true;
}

bool assay::is_interrupted() { return process_groups::was_interrupted; }
