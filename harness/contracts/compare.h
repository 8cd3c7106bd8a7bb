#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/contracts/contract.h"
#include "harness/model/case.h"
#include "harness/model/finding.h"

namespace assay {

// What a miner-style search may leave out.
struct SearchRules {
  int target_bits = 256;
  std::optional<std::uint64_t> max_results;
};

// The reference's answers for a case: one buffer for each output, holding the pool's items.
struct Expected {
  std::vector<Bytes> outputs;
  // For a search: nonces that win only on the bits that SearchRules has it compare.
  std::vector<std::uint32_t> tolerated;
};

// Uses up to `threads` threads.
Expected expected_outputs(const Contract& contract, const Case& test_case, const SearchRules& rules,
                          unsigned threads);

// Compares every byte of every output. Outputs were filled with `poison` before the call, so that
// `unwritten-output` can be told from `mismatch`. Empty if all is right.
std::vector<Finding> compare_outputs(const Contract& contract, const Case& test_case,
                                     const Expected& expected, const std::vector<Bytes>& actual,
                                     const SearchRules& rules, std::uint8_t poison);

}  // namespace assay
