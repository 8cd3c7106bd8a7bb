#pragma once

#ifndef ASSAY_REFERENCE_ON_DEVICE

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

// A rejected parameter throws std::invalid_argument, which names it and its range.
namespace assay::reference {

[[noreturn]] inline void reject(std::string_view name, std::uint64_t value, std::string_view rule) {
  throw std::invalid_argument(std::string(name) + " must be " + std::string(rule) + ", not " +
                              std::to_string(value));
}

inline void require_range(std::string_view name, std::uint64_t value, std::uint64_t min,
                          std::uint64_t max) {
  if (value >= min && value <= max) return;
  reject(name, value, std::to_string(min) + (min == max ? "" : " to " + std::to_string(max)));
}

inline void require_at_least(std::string_view name, std::uint64_t value, std::uint64_t min) {
  if (value < min) reject(name, value, "at least " + std::to_string(min));
}

}  // namespace assay::reference

#endif
