#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.h"
#include "harness/model/report.h"
#include "harness/report/known_failures.h"

namespace assay::cli {

// A report's path may be "-", or another name of standard output. The last two throw UsageError.
bool is_standard_output(const std::string& path);
void check_writable(const std::string& path);
void write_report(const std::string& path, const std::string& text);

// The options of every command that ends in a report. It must outlive the Command.
class ReportOptions {
 public:
  using Writer = std::function<std::string(const Report&)>;

  void declare(Command& command);
  // A further file, which is checked and written as the reports are.
  void add_output(const std::string& path, Writer write);

  // Before the run: throws UsageError if a report cannot be written or the list of known failures
  // is bad.
  void prepare() const;

  bool quiet() const { return quiet_; }

  // Applies the gate's rules, prints the report, writes every file and gives the exit status.
  ExitStatus finish(Report report) const;

  // The same for a report that was made elsewhere, whose files are not ours to read.
  ExitStatus publish(Report report) const;

 private:
  struct Output {
    std::string path;
    Writer write;
  };

  void print(const Report& report) const;

  std::vector<Output> outputs_;
  std::string known_failures_path_;
  // Read once, since it may come from a pipe.
  mutable std::optional<std::vector<report::KnownFailure>> known_failures_;
  bool require_native_ = false;
  bool quiet_ = false;
};

}  // namespace assay::cli
