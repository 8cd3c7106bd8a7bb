#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "words.h"

namespace assay::reference {

// Scans each array of `length` words by itself. Sums wrap. `out` may be `in`.
void exclusive_scan(std::span<std::uint32_t> out, std::span<const std::uint32_t> in,
                    std::size_t length);

// One array, as little-endian words.
Bytes exclusive_scan(ByteView array);

}  // namespace assay::reference
