#include "harness/cli/report_options.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "harness/model/files.h"
#include "harness/report/annotations.h"
#include "harness/report/excerpts.h"
#include "harness/report/html.h"
#include "harness/report/json.h"
#include "harness/report/junit.h"
#include "harness/report/markdown.h"
#include "harness/report/terminal.h"

namespace assay::cli {
namespace {

std::string annotations_if_wanted(const Report& report) {
  const char* github = std::getenv("GITHUB_ACTIONS");
  if (github == nullptr || std::string_view(github) != "true") return "";
  const char* workspace = std::getenv("GITHUB_WORKSPACE");
  return report::to_annotations(report, workspace != nullptr ? workspace : ".");
}

}  // namespace

bool is_standard_output(const std::string& path) {
  struct stat file {};
  struct stat output {};
  return path == "-" || (stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
                         file.st_dev == output.st_dev && file.st_ino == output.st_ino);
}

void write_report(const std::string& path, const std::string& text) {
  if (!is_standard_output(path)) return write_file(path, text);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw UsageError("cannot write the report to standard output");
  }
}

// Opening a named pipe now would end its reader before the report comes.
void check_writable(const std::string& path) {
  std::error_code ignored;
  if (is_standard_output(path) || std::filesystem::is_fifo(path, ignored)) return;
  const std::filesystem::path extension = std::filesystem::path(path).extension();
  if (extension == ".cu" || extension == ".cuh") {
    throw UsageError(fmt::format("will not write a report over the source file {}", path));
  }
  const AtomicFile trial(path);
}

void ReportOptions::add_output(const std::string& path, Writer write) {
  if (path.empty()) throw UsageError("the value is empty");
  outputs_.push_back({path, std::move(write)});
}

void ReportOptions::declare(Command& command) {
  const auto format = [&](const std::string& name, auto write, const std::string& help) {
    const auto read = [this, write](const std::string& path) { add_output(path, write); };
    command.option(name, "FILE", read, help);
  };
  format("--json", report::to_json, "Write the report as JSON; - is standard output");
  format("--junit", report::to_junit, "Write it as JUnit XML");
  format("--html", report::to_html, "Write it as one self-contained page");
  format("--markdown", report::to_markdown, "Write it as Markdown, for a job's summary");
  command.choice(
      "--require", {"native"}, [this](const std::string&) { require_native_ = true; },
      "Exit 3 unless each capability ran on a card of its own");
  command.option("--known-failures", "FILE", known_failures_path_,
                 "Rows that may fail, each with a reason");
  command.flag("-q,--quiet", quiet_, "Print only errors and the summary");
}

void ReportOptions::prepare() const {
  std::set<std::filesystem::path> taken;
  const auto take = [&](const std::string& path) {
    std::error_code error;
    const auto name = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
    if (name != "/dev/null" && !taken.insert(error ? std::filesystem::path(path) : name).second) {
      throw UsageError(fmt::format("{} is named twice; each report needs its own file", path));
    }
  };
  if (!known_failures_path_.empty()) {
    take(known_failures_path_);
    if (!known_failures_) known_failures_ = report::read_known_failures(known_failures_path_);
  }
  for (const Output& output : outputs_) {
    take(output.path);
    check_writable(output.path);
  }
}

ExitStatus ReportOptions::finish(Report report) const {
  report.version = ASSAY_VERSION;
  sort_results(report);
  report::add_excerpts(report);
  return publish(std::move(report));
}

ExitStatus ReportOptions::publish(Report report) const {
  if (!known_failures_path_.empty()) {
    if (!known_failures_) known_failures_ = report::read_known_failures(known_failures_path_);
    report::apply_known_failures(*known_failures_, report);
  }
  report.require_native |= require_native_;

  // Files come first, and each is tried: neither a closed pipe nor one full disk loses the rest.
  std::vector<std::string> errors;
  for (const Output& output : outputs_) {
    try {
      write_report(output.path, output.write(report));
    } catch (const UsageError& error) {
      errors.emplace_back(error.what());
    }
  }
  print(report);
  if (!errors.empty()) throw UsageError(fmt::format("{}", fmt::join(errors, "; ")));
  return status_of(report);
}

void ReportOptions::print(const Report& report) const {
  const bool taken = std::any_of(outputs_.begin(), outputs_.end(), [](const Output& output) {
    return is_standard_output(output.path);
  });
  std::FILE* stream = taken ? stderr : stdout;
  const std::string text =
      annotations_if_wanted(report) +
      report::to_terminal(report,
                          {.colour = report::wants_colour(fileno(stream)), .quiet = quiet_});
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

}  // namespace assay::cli
