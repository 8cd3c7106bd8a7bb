#pragma once

#include <cstddef>
#include <string>

#include "harness/contracts/contract.h"

namespace assay::vectors {

inline constexpr std::size_t kHeaderBytes = 80;
inline constexpr std::size_t kTargetBytes = 32;

// The item's input that is as long as a block header, or null.
const Bytes* header_of(const Item& item);

// Why the hash is not a proof of work under the header's own nBits. Empty if it is one.
std::string missed_target(ByteView header, ByteView hash);

}  // namespace assay::vectors
