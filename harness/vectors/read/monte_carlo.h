#pragma once

#include <cstdint>
#include <optional>

#include "harness/contracts/contract.h"

namespace assay::vectors {

// NIST's Monte Carlo test, as ordinary cases: each checkpoint is the digest of the last of 1000
// chained messages. The chain runs on our own digests, so one wrong line fails one case.
class MonteCarlo {
 public:
  // A seed from another line starts a new chain. Throws UsageError or CannotRun.
  Bytes next_message(const Contract& contract, const Bytes& seed, std::uint64_t seed_line,
                     std::optional<std::uint64_t> stated_count);

 private:
  Bytes digest_;
  std::uint64_t seed_line_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace assay::vectors
