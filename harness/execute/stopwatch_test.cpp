#include "harness/execute/stopwatch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

namespace assay {
namespace {

using testing::HasSubstr;

TEST(Stopwatch, TellsOfProgressAndNamesTheKernelThatTookTheTime) {
  Heartbeat heartbeat{};
  std::vector<std::string> lines;
  const Timeouts timeouts{.seconds = 0,
                          .tell_progress = [&](const std::string& line) { lines.push_back(line); },
                          .seconds_before_news = 0};
  Stopwatch stopwatch(timeouts, heartbeat);
  const auto run = [&](std::string_view kernel, int milliseconds) {
    heartbeat.kernel[kernel.copy(heartbeat.kernel.data(), kernel.size())] = 0;
    heartbeat.is_in_kernel = true;
    heartbeat.progress += 2'000'000;
    ++heartbeat.launches;
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    stopwatch.tick();
  };
  // No tick counts for more than its length, however slow the machine.
  run("sort", kTickMilliseconds);
  run("sort", kTickMilliseconds);
  run("add", 0);
  EXPECT_THAT(lines.back(),
              HasSubstr("3 launches, 6 million warp instructions, now in kernel add"));
  EXPECT_THAT(stopwatch.verdict().cannot_run, HasSubstr("kernel sort took"));
}

}  // namespace
}  // namespace assay
