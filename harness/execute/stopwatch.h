#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "harness/model/protocol.h"

namespace assay {

inline constexpr int kTickMilliseconds = 100;

// How long a request may take.
struct Timeouts {
  double seconds = 60;
  std::optional<double> stalled_seconds;  // with no sign of progress
  std::string hang_advice;
  // Once this holds for the findings so far, `seconds_once_failed` is the limit.
  std::function<bool(std::vector<Finding>)> has_failed;
  double seconds_once_failed = 0;
  // Is given a line on how far a long request has come, after so many seconds and then less often.
  std::function<void(const std::string&)> tell_progress;
  double seconds_before_news = 10;
};

// Times one request to a worker, and samples which kernel it is in. Time is counted in ticks, so
// that a machine that was suspended does not seem to have hung.
class Stopwatch {
 public:
  Stopwatch(const Timeouts& timeouts, const Heartbeat& heartbeat)
      : timeouts_(timeouts), heartbeat_(heartbeat) {}

  void tick();
  double seconds() const { return waited_; }
  bool has_run_out() const;
  Outcome verdict() const;

 private:
  std::string describe_progress() const;

  const Timeouts& timeouts_;
  const Heartbeat& heartbeat_;
  std::uint64_t progress_ = heartbeat_.progress;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  double waited_ = 0, stalled_ = 0, next_news_ = timeouts_.seconds_before_news;
  std::string kernel_;  // empty in host code
  std::map<std::string, double> kernel_seconds_;
};

}  // namespace assay
