#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "harness/base/error.h"
#include "harness/model/capability.h"
#include "harness/model/finding.h"

namespace assay {

enum class Backend { emulator, gpu };
// What was really run for a capability.
enum class Code { native, ptx, source_path };
enum class Verdict { pass, fail, not_run, not_applicable };

// The names in reports, such as "source-path" and "not-run".
std::string_view name_of(Backend backend);
std::string_view name_of(Code code);
std::string_view name_of(Verdict verdict);

// For an output that has a tolerance, in units in the last place.
struct UlpError {
  std::uint64_t allowed = 0;
  std::uint64_t largest = 0;  // between two numbers, so a wrong NaN does not count
};
using UlpErrors = std::map<std::string, UlpError>;  // by output

void keep_largest(UlpErrors& errors, const UlpErrors& more);

// What the solver was asked to find inputs for, such as a comparison that ties.
struct Goals {
  std::uint64_t all = 0;
  std::uint64_t unmet = 0;  // neither met nor shown to be impossible
};

// What `assay prove` made of a row whose check passed. It passes only if all its sizes are proved.
struct Proof {
  std::string reference;
  std::vector<std::string> proved, not_proved;  // sizes, such as "count=1 length=64"
};

// The distinct inputs that --for drew, and on which the kernel was right.
struct FreshInputs {
  std::uint64_t count = 0;
  std::uint64_t on_host = 0;  // of those, how many the host's reference judged
  std::string sizes;          // that most of the time went to, such as "length=80"
  std::uint64_t at_sizes = 0;
  std::uint64_t item_bytes = 0;  // of an item's inputs at those sizes
  bool are_prepared = false;     // so they were distinct before prepare_NAME
  bool are_nonces = false;       // of a search, whose winners show half the wrong hashes
};

// For other inputs of the same row.
void add_to(FreshInputs& inputs, const FreshInputs& more);

// The first six members are the key. A row holds nothing that differs between two equal runs.
struct Row {
  std::string variant;
  std::string algorithm;  // "program" for a whole program
  Capability capability;
  Backend backend = Backend::emulator;
  std::string device;  // empty for the emulator
  std::string toolkit;

  Code code = Code::ptx;
  Verdict verdict = Verdict::not_run;
  std::string reason;  // why it did not run, or does not apply
  std::uint64_t cases = 0;
  std::vector<Finding> findings;
  std::string known_failure;  // why --known-failures lets this row fail
  UlpErrors ulp_errors;
  Goals goals;
  std::optional<Proof> proof;
  FreshInputs fresh_inputs;
};

inline auto key_of(const Row& row) {
  return std::tie(row.variant, row.algorithm, row.capability, row.backend, row.device, row.toolkit);
}

// It ran, or was found not to build.
inline bool has_result(const Row& row) {
  return row.verdict == Verdict::pass || row.verdict == Verdict::fail;
}

// It failed, and --known-failures does not allow that.
inline bool fails_gate(const Row& row) {
  return row.verdict == Verdict::fail && row.known_failure.empty();
}

// A run of a user's lines that the preprocessor gives to some capabilities and not to others.
struct ConditionalLines {
  std::string file;
  int first = 0, last = 0;
  std::vector<Capability> capabilities;  // those that compile it, each with its own code
  bool has_instructions = false;         // and is not only macros, types or unused functions
  std::map<int, std::string> text;       // of the first few
};

struct VariantRecord {
  std::string name;
  std::string file;
  std::vector<std::string> flags;  // for the compiler
  // Each option that checks less than the default, and who gave it: "--only length=80 (my.cu:1)".
  std::vector<std::string> restrictions;
  std::map<std::string, std::string> source_hashes;  // SHA-256 of each of the user's files, by path
  // Only if it fails and passes, or in a shard if it fails.
  std::vector<ConditionalLines> conditional_lines;
};

struct GpuRecord {
  int ordinal = 0;
  std::string name;  // as Row::device has it
  int capability = 0;
  int multiprocessors = 0;
  std::uint64_t total_bytes = 0;
  std::uint64_t free_bytes = 0;
  std::string driver;
};

struct Shard {
  unsigned index = 1;  // from 1
  unsigned count = 1;
  bool may_share_rows = false;  // with other shards, which draw other inputs for them
};

struct Report {
  std::vector<std::string> command;  // the arguments, from the subcommand on
  std::uint64_t seed = 1;
  std::string depth;
  std::vector<std::string> toolkits;  // versions
  std::vector<GpuRecord> gpus;
  Shard shard;
  // A digest of all that was asked for, but the shard. Shards of one run have the same.
  std::string plan;
  std::vector<VariantRecord> variants;
  std::vector<Row> results;
  std::vector<std::string> notes;  // worth knowing, and no fault
  // What was asked for and did not run, and has no row. Any of these makes the run incomplete.
  std::vector<std::string> unmet;
  double seconds = 0;

  // The rest is filled in as the report is published.
  std::string version;  // of assay
  bool require_native = false;
  // The lines around each finding, by file and number, so that they show where the file is absent.
  std::map<std::string, std::map<int, std::string>> excerpts;
};

bool has_row(const Report& report, const std::string& variant, Verdict verdict);

// Puts variants by name and rows by key, so that a report does not depend on how work was split.
void sort_results(Report& report);

// `unmet`, and what --require native misses.
std::vector<std::string> shortfalls(const Report& report);

// By the first rule that applies: a failed row; something not run, or nothing run; a pass.
ExitStatus status_of(const Report& report);

}  // namespace assay
