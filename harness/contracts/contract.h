#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/error.h"
#include "harness/contracts/argument.h"
#include "harness/contracts/comparator.h"
#include "harness/contracts/reference.h"
#include "harness/model/call.h"
#include "harness/model/case.h"
#include "reference/trace.h"

namespace assay {

using reference::Detail;
using reference::Stage;

// One item's operands: what `assay hash` takes, and what a vector holds.
struct Item {
  Sizes sizes;
  std::map<std::string, Bytes, std::less<>> inputs;

  bool operator==(const Item&) const = default;
};

// Another library's implementation.
struct Oracle {
  std::string name;  // "OpenSSL" or "libsodium"
  // Nothing if the library cannot judge this item, which is never a disagreement.
  std::function<std::optional<Bytes>(const Item&)> answer;
};

// A well-known wrong answer, so that a mismatch can be called by its name.
struct Mistake {
  std::string description;
  std::function<Bytes(const Item&)> answer;
};

// One item's answer in C++, from which the reference is compiled for a device.
struct PortableReference {
  std::vector<std::string> files;  // of reference/
  std::string expression;          // for Bytes; it names sizes, and inputs as ByteViews
};

struct UserAlgorithm;

// An algorithm as data. It alone drives calls, cases, `hash`, vector fields and --only.
struct Contract {
  std::string name;
  std::string summary;
  bool has_entry_point = true;
  std::vector<Argument> arguments;  // in the entry point's order
  // The size that counts items, such as "count". Empty if a call is one item, as a search is.
  std::string batch;

  std::shared_ptr<const Comparator> comparator = exact_comparator();
  std::shared_ptr<const Reference> reference;  // null if only vectors can judge this algorithm
  std::vector<Oracle> oracles;                 // second opinions, so never the reference itself

  // Rules that span several sizes. Throws std::invalid_argument. May be empty.
  std::function<void(const Sizes&)> check;
  // The instructions that a plain kernel needs for one item. For a search, for one nonce.
  std::function<double(const Sizes&)> cost;
  // The working memory of one item, in bytes. May be empty.
  std::function<double(const Sizes&)> scratch_bytes;
  // Turns the random bytes of a batch's `index`th input item into telling operands. May be empty.
  std::function<void(std::span<std::uint8_t>, std::uint64_t index)> shape_input;
  // For a search: the algorithm that it runs on each header.
  const Contract* searched = nullptr;
  // For a search: a header from a chain, which holds its own nonce and target. May be empty.
  Bytes mined_header;
  std::vector<Mistake> mistakes;
  // What a user gave to define it. Null if it is built in.
  std::shared_ptr<const UserAlgorithm> user_algorithm;
  std::optional<PortableReference> portable;

  // Null if there is no such argument.
  const Argument* find(std::string_view argument) const;
  const BufferArgument* find_buffer(std::string_view argument) const;
  const SizeArgument* find_size(std::string_view argument) const;
  const SizeArgument* first_size(SizeKind kind) const;
  // Whether a search's size only says which nonces are tried, and so costs nothing.
  bool places_nonces(const SizeArgument& size) const;

  // In the entry point's order.
  std::vector<const BufferArgument*> buffers(Role role) const;
  std::vector<const BufferArgument*> inputs() const { return buffers(Role::input); }
  std::vector<const BufferArgument*> outputs() const { return buffers(Role::output); }
  std::vector<const SizeArgument*> sizes() const;
};

// Null if there is no such algorithm. Besides those listed, there are `hmac_DIGEST` and
// `pbkdf2_hmac_DIGEST` for each digest. The pointer lasts as long as the program.
const Contract* find_contract(std::string_view name);
// Our own algorithms, then one for each of OpenSSL's digests.
std::vector<const Contract*> all_contracts();
// Throws UsageError, which gives the nearest name, if there is no such algorithm.
const Contract& contract_named(std::string_view name);
// Our name for a digest as any file spells it: "sha512_256" for "SHA-512/256". Empty if unknown.
std::string digest_name(std::string_view spelling);

// Operands that the algorithm's definition rejects, as a vector marked `invalid` expects.
struct InvalidItem : UsageError {
  using UsageError::UsageError;
};

// The most memory, and the most instructions, that one item may ask for.
inline constexpr double kMaxItemBytes = 4.0 * (1 << 30) + (1 << 20);
inline constexpr double kMaxItemCost = 1e12;

// "count=3 length=64", in the entry point's order.
std::string describe(const Contract& contract, const Sizes& sizes);
// Whether a size is the length of an input, so that a vector need not state it.
bool follows_from_input(const Contract& contract, std::string_view size);

// Throws InvalidItem unless every size is there, in its domain, and passes the contract's check.
void validate_sizes(const Contract& contract, const Sizes& sizes);

// Adds the lengths that follow from the inputs, defaults, and a batch size of 1, then validates.
// Throws UsageError for an unknown or missing operand, InvalidItem for a rejected value, and
// CannotRun past the limits above, before any allocation.
Item complete_item(const Contract& contract, Item item);

struct Answer {
  // One for each output. A search's is the count and the winners, in the order tried.
  std::vector<Bytes> outputs;
  std::vector<Stage> stages;
};

// The reference's answer for a completed item. Throws CannotRun if there is no reference, or if the
// item has too many rounds to list.
Answer compute(const Contract& contract, const Item& item, Detail detail = Detail::none);

struct OracleAnswer {
  std::string oracle;
  Bytes output;
};

// The answer of each of the contract's oracles that can judge this completed item.
std::vector<OracleAnswer> ask_oracles(const Contract& contract, const Item& item);

}  // namespace assay
