#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/vectors/algorithms.h"
#include "harness/vectors/read/dialects.h"
#include "harness/vectors/read/monte_carlo.h"
#include "harness/vectors/read/options.h"
#include "harness/vectors/read/record.h"

namespace assay::vectors {

// One vector while its fields are read. Throws LineError for a fault in a field, UsageError for
// one in the whole case, and CannotRun for a case that is understood but cannot be checked.
class Draft {
 public:
  Draft(Vector& vector, const Algorithm& algorithm, const Dialect& dialect,
        const ReadOptions& options);

  // The member of the family whose arguments the fields may name.
  const Contract& widest() const { return *widest_; }

  void read(const Field& field);
  void finish(const Item& defaults, MonteCarlo& monte_carlo);

 private:
  struct Stated {
    std::uint64_t value = 0;
    const Field* field = nullptr;
  };

  bool read_by_name(const Field& field);
  bool read_by_rule(const Field& field, const Rule& rule);
  bool read_argument(const Field& field, const Argument* argument, Encoding encoding);
  bool read_message_part(const Field& field, const Rule& rule);
  bool read_length(const Field& field, Meaning meaning);
  bool read_words(const Field& field, Meaning meaning);
  void read_result(const Field& field);
  void read_openssl_result(const Field& field);
  void read_cryptopp_test(const Field& field);
  const Argument* argument_for(std::string_view operand, Role role) const;

  void fill_missing_operands();
  void apply_lengths();
  void apply_out_length();
  void check_lengths() const;
  void collect_outputs();
  void choose_member();
  void settle_expected_error();
  void check_header() const;

  Vector& vector_;
  const Contract& named_;
  const Contract* widest_;
  const Dialect& dialect_;
  const ReadOptions& options_;

  std::optional<std::uint64_t> named_out_length_;
  std::map<std::string, const Field*, std::less<>> given_;  // by argument
  std::map<std::string, Bytes, std::less<>> outputs_;
  std::map<Meaning, Stated> stated_;
  const Field* seed_ = nullptr;
  std::optional<std::uint64_t> stated_count_;
  std::size_t last_part_ = 0;  // where the message's last part starts
  bool has_result_ = false;
  bool has_test_ = false;
  bool truncated_ = false;
  bool expects_error_ = false;  // which may be one of OpenSSL's own
  bool may_reject_ = false;
};

}  // namespace assay::vectors
