#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

std::string to_hex(ByteView bytes);

// Takes pairs of digits in either case, and nothing else. Throws UsageError.
Bytes from_hex(std::string_view hex);

}  // namespace assay
