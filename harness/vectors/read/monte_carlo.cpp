#include "harness/vectors/read/monte_carlo.h"

#include <fmt/core.h>

#include "harness/vectors/algorithms.h"

namespace assay::vectors {

Bytes MonteCarlo::next_message(const Contract& contract, const Bytes& seed, std::uint64_t seed_line,
                               std::optional<std::uint64_t> stated_count) {
  if (!contract.reference) throw CannotRun("a Monte Carlo test needs a reference");
  if (fixed_out_length(contract) != seed.size()) {
    throw UsageError(fmt::format("the Monte Carlo seed on line {} is not as long as a {} digest",
                                 seed_line, contract.name));
  }
  if (seed_line != seed_line_) *this = {};
  if (seed_line_ == 0) digest_ = seed;
  seed_line_ = seed_line;
  if (stated_count.value_or(count_) != count_) {
    throw UsageError(fmt::format("COUNT should be {}: a Monte Carlo chain has no gaps", count_));
  }
  ++count_;

  // SHA-3 hashes the last digest, and the older functions the last three.
  Bytes message;
  for (int i = 0; i < (contract.name.starts_with("sha3_") ? 1 : 3); ++i) {
    message.insert(message.end(), digest_.begin(), digest_.end());
  }
  Item item = complete_item(contract, {.inputs = {{"in", message}}});
  Bytes& window = item.inputs.at("in");
  for (int step = 1;; ++step) {
    digest_ = contract.reference(item, nullptr);
    if (step == 1000) return window;
    window.erase(window.begin(), window.begin() + static_cast<std::ptrdiff_t>(digest_.size()));
    window.insert(window.end(), digest_.begin(), digest_.end());
  }
}

}  // namespace assay::vectors
