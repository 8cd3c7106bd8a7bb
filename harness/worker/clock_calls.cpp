// A rerun that is told the times which the first run read prints the same timings, so that one
// comparison can show that nothing else has changed.
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <ctime>

#include "harness/runtime/runtime.h"
#include "harness/worker/file_copies.h"
#include "harness/worker/library_function.h"

namespace assay::worker {
namespace {

// Any other source is a clockid_t.
constexpr std::int64_t kTimeOfDay = std::int64_t{1} << 32, kSeconds = kTimeOfDay + 1,
                       kTicks = kTimeOfDay + 2;

struct Reading {
  std::int64_t source, whole, fraction;
};

struct Readings {
  std::size_t count;
  std::array<Reading, 1 << 17> list;
};

// Null if there is no such file. It is closed, since its number is the program's to use.
Readings* map_readings(const char* name, int flags) {
  const std::string path = file_copies().folder + name;
  const int file =
      library_function<int(const char*, int, ...)>("open")(path.c_str(), O_RDWR | flags, 0600);
  if (file < 0) return nullptr;
  void* mapping = ftruncate(file, sizeof(Readings)) == 0
                      ? mmap(nullptr, sizeof(Readings), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
  close(file);
  return mapping == MAP_FAILED ? nullptr : static_cast<Readings*>(mapping);
}

// The readings of several threads, and of the runtime's waits, would differ from run to run.
Reading replayed(Reading now) {
  static thread_local const bool is_first_thread = gettid() == getpid();
  if (file_copies().folder.empty() || !is_first_thread || runtime::Runtime::is_in_call) return now;
  static Readings* const to_replay = map_readings(FileCopies::kTimesToReplay, 0);
  static Readings* const readings =
      to_replay != nullptr ? to_replay : map_readings(FileCopies::kTimesRead, O_CREAT);
  static std::size_t next = 0;
  if (readings == nullptr || next == readings->list.size()) return now;
  Reading& kept = readings->list[next++];
  if (to_replay == nullptr) {
    readings->count = next;
    return kept = now;
  }
  return next <= readings->count && kept.source == now.source ? kept : now;
}

}  // namespace

int replayed_clock_gettime(clockid_t clock, timespec* time) asm("clock_gettime");
int replayed_gettimeofday(timeval* time, void* zone) asm("gettimeofday");
std::time_t replayed_time(std::time_t* copy) asm("time");
std::clock_t replayed_clock() asm("clock");

int replayed_clock_gettime(clockid_t clock, timespec* time) {
  static const auto own = library_function<int(clockid_t, timespec*)>("clock_gettime");
  if (own(clock, time) != 0) return -1;
  const Reading reading = replayed({clock, time->tv_sec, time->tv_nsec});
  *time = {reading.whole, reading.fraction};
  return 0;
}

int replayed_gettimeofday(timeval* time, void* zone) {
  static const auto own = library_function<int(timeval*, void*)>("gettimeofday");
  const int status = own(time, zone);
  if (status != 0 || time == nullptr) return status;
  const Reading reading = replayed({kTimeOfDay, time->tv_sec, time->tv_usec});
  *time = {reading.whole, reading.fraction};
  return 0;
}

std::time_t replayed_time(std::time_t* copy) {
  static const auto own = library_function<std::time_t(std::time_t*)>("time");
  const std::time_t seconds = replayed({kSeconds, own(nullptr), 0}).whole;
  if (copy != nullptr) *copy = seconds;
  return seconds;
}

std::clock_t replayed_clock() {
  static const auto own = library_function<std::clock_t()>("clock");
  return replayed({kTicks, own(), 0}).whole;
}

}  // namespace assay::worker
