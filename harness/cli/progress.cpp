#include "harness/cli/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "harness/report/escape.h"

namespace assay::cli {
namespace {

constexpr const char* kWipeLine = "\r\x1b[K";

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// A line that wraps cannot be drawn over.
std::string cut_to_terminal(std::string line) {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  std::size_t end = (known ? size.ws_col : 80) - 1;
  if (line.size() <= end) return line;
  while (end > 0 && (line[end] & 0xc0) == 0x80) --end;
  return line.substr(0, end);
}

}  // namespace

Progress::Progress(bool quiet) : wanted_(!quiet && can_redraw()) {}

Progress::~Progress() { wipe(); }

void Progress::update(std::size_t done, std::size_t total, const std::string& what) {
  if (!wanted_) return;
  const std::lock_guard lock(mutex_);
  if (done >= total) return wipe();
  constexpr std::size_t kWidth = 24;
  const std::string line = fmt::format("[{:<{}}] {}/{} {}", std::string(kWidth * done / total, '#'),
                                       kWidth, done, total, report::one_line(what));
  std::fputs((kWipeLine + cut_to_terminal(line)).c_str(), stderr);
  showing_ = true;
}

void Progress::wipe() {
  if (showing_) std::fputs(kWipeLine, stderr);
  showing_ = false;
}

}  // namespace assay::cli
