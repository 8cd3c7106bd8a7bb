#pragma once

#include <map>
#include <string>
#include <string_view>

#include "harness/vectors/algorithms.h"
#include "harness/vectors/read/dialects.h"
#include "harness/vectors/read/monte_carlo.h"
#include "harness/vectors/read/options.h"
#include "harness/vectors/read/record.h"

namespace assay::vectors {

// Turns a file's records into vectors. Every record gives exactly one, or a LineError.
class Binder {
 public:
  Binder(const ReadOptions& options, const VectorSink& sink) : options_(options), sink_(sink) {}

  void take(const Record& record, const Dialect& dialect, std::string_view source = {});

  void set_format(std::string_view format) { summary_.format = format; }
  void add_header(std::string_view text);

  const ReadOptions& options() const { return options_; }
  std::uint64_t count() const { return summary_.cases; }
  const FileSummary& summary() const { return summary_; }

 private:
  Algorithm algorithm_of(const std::vector<const Field*>& fields, const Dialect& dialect,
                         Vector& vector);
  Algorithm resolve(const std::string& spelling);
  const Item& defaults_for(const Contract& contract);

  const ReadOptions& options_;
  const VectorSink& sink_;
  FileSummary summary_;
  MonteCarlo monte_carlo_;
  std::string last_spelling_;
  Algorithm last_algorithm_;
  std::map<const Contract*, Item> defaults_;
};

// Whether a key names an operand or an answer, which is what tells a file's format.
bool is_data_key(std::string_view key, const Dialect& dialect, const ReadOptions& options);

}  // namespace assay::vectors
