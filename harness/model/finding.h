#pragma once

#include <climits>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

enum class Kind {
  mismatch,
  unwritten_output,
  input_modified,
  out_of_bounds,
  misaligned,
  undefined_value,
  race,
  lockstep,
  barrier,
  stream_order,
  runtime_error,
  crash,
  hang,
  build,
  use_after_free,
  invalid_free,
  read_only_load,
  host_access,
  leak,
  assertion,
  exit_status,
  not_proved,
};

// The name in reports and in --accept, such as "out-of-bounds".
std::string_view name_of(Kind kind);
std::optional<Kind> kind_named(std::string_view name);
std::vector<std::string_view> kind_names();

enum class Severity { error, warning };

// Which items and words of an output are wrong, at a bounded size. A cell stands for a run of
// items and a run of words, and shows the worst among them.
struct MismatchMap {
  static constexpr char kRight = '.';
  static constexpr char kWrong = 'x';
  static constexpr char kUnwritten = 'u';

  std::uint64_t items = 0;
  std::uint64_t words = 0;  // 32-bit words in an item, the last one perhaps short
  std::uint64_t items_per_row = 1;
  std::uint64_t words_per_column = 1;
  std::vector<std::string> rows;  // empty if there is no mismatch map
};

// What tells that findings at several lines are one fault, with one remedy.
struct Cause {
  struct Line {
    std::string file;
    int number = 0;
    bool operator==(const Line&) const = default;
  };

  // Equal for such findings: a kernel and a buffer, say. Empty for one that stands alone.
  std::string key;
  // If the remedy is a barrier, it must go between these lines.
  int after_line = 0;
  int before_line = INT_MAX;
  std::vector<Line> lines;  // of the accesses, and of the calls that they are inlined at
  // The lines of each distinct finding that has been folded into this one, its own first.
  std::vector<std::vector<Line>> repeats;

  void add_line(Line line);
};

struct Finding {
  Kind kind = Kind::mismatch;
  Severity severity = Severity::error;
  std::string message;  // one line: what happened, to which buffer, in which thread
  std::string file;     // empty if no source line is known
  int line = 0;
  std::vector<std::string> details;  // further lines, such as both accesses of a race
  std::string advice;                // what to do about it
  std::string repeat;                // the command that shows it again
  std::uint64_t count = 1;
  // Findings of one kind and severity at one line fold into one if this is equal too.
  std::string topic;
  MismatchMap mismatch_map;
  // The optimiser makes the same PTX of correct code, so only a -G build can tell.
  bool needs_debug_build = false;
  // Set by the two functions below, which also add the sentence that reports store.
  bool in_debug_build = false;
  std::string whose_fault;
  Cause cause;
};

inline constexpr std::string_view kInDebugBuild =
    "Seen in a build with -G, whose optimiser hides nothing";
inline constexpr std::string_view kWhoseFault = "whose fault: ";

void mark_debug_build(Finding& finding);
void set_whose_fault(Finding& finding, std::string answer);

bool has_error(const std::vector<Finding>& findings);

// Cause::repeats, or the finding's own lines if nothing was folded into it.
std::vector<std::vector<Cause::Line>> lines_of_repeats(const Finding& finding);

// Collects findings, folding repeats into the first with a count.
class FindingLog {
 public:
  void add(Finding finding);
  bool has_error() const { return assay::has_error(findings_); }
  const std::vector<Finding>& findings() const { return findings_; }
  std::vector<Finding> take();
  // `listener` is called after each finding that is no repeat.
  void listen(std::function<void()> listener) { listener_ = std::move(listener); }

 private:
  std::function<void()> listener_;
  std::vector<Finding> findings_;
};

}  // namespace assay
