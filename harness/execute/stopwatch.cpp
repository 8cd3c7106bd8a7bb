#include "harness/execute/stopwatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace assay {

void Stopwatch::tick() {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> passed = now - std::exchange(last_, now);
  const double seconds = std::min(passed.count(), kTickMilliseconds / 1000.0);
  const std::uint64_t before = std::exchange(progress_, heartbeat_.progress);
  waited_ += seconds;
  stalled_ = progress_ != before ? 0 : stalled_ + seconds;
  const auto& name = heartbeat_.kernel;
  kernel_.assign(name.data(), heartbeat_.is_in_kernel ? strnlen(name.data(), name.size()) : 0);
  if (!kernel_.empty()) kernel_seconds_[kernel_] += seconds;
  if (!timeouts_.tell_progress || waited_ < next_news_) return;
  next_news_ += 3 * timeouts_.seconds_before_news;
  timeouts_.tell_progress(describe_progress());
}

std::string Stopwatch::describe_progress() const {
  const std::string where = kernel_.empty()
                                ? ""
                                : fmt::format(", {} million warp instructions, now in kernel {}",
                                              progress_ / 1'000'000, kernel_);
  return fmt::format("still running after {:.0f} s: {} {}{}", waited_, heartbeat_.launches.load(),
                     heartbeat_.launches == 1 ? "launch" : "launches", where);
}

bool Stopwatch::has_run_out() const {
  return waited_ >= timeouts_.seconds ||
         stalled_ >= timeouts_.stalled_seconds.value_or(timeouts_.seconds);
}

Outcome Stopwatch::verdict() const {
  if (stalled_ >= std::min(waited_ / 2, timeouts_.stalled_seconds.value_or(waited_))) {
    return {.findings = {{.kind = Kind::hang,
                          .message = fmt::format("no answer and no sign of progress after {:.0f} s",
                                                 waited_),
                          .advice = timeouts_.hang_advice}}};
  }
  const auto longest =
      std::ranges::max_element(kernel_seconds_, {}, [](const auto& entry) { return entry.second; });
  const std::string culprit =
      longest == kernel_seconds_.end()
          ? ""
          : fmt::format(" (kernel {} took {:.0f} s)", longest->first, longest->second);
  return {.cannot_run = fmt::format(
              "out of time after {:.0f} s, while still making progress{}; --timeout allows more",
              waited_, culprit)};
}

}  // namespace assay
