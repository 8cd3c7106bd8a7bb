// Comes before the files of reference/, in place of their trace.h and require.h. A device is given
// no trace and can show no message, so it is spared their strings.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#define ASSAY_REFERENCE_ON_DEVICE

namespace assay::reference {

enum class Detail { none, checkpoints };

struct Trace {
  struct Scope {
    Scope(Trace*, std::string_view, std::uint64_t = 0) {}
  };
  static Detail detail() { return Detail::none; }
  static const char* numbered(std::string_view, std::uint64_t) { return ""; }
  static void checkpoint(std::string_view, const auto&) {}
  static void state(std::string_view, const auto&) {}
  static void numbers(std::string_view, const std::vector<std::uint32_t>&) {}
};

inline Trace* for_rounds(Trace*) { return nullptr; }

template <class Rounds>
auto with_round_reports(Trace*, Rounds rounds) {
  return rounds([](unsigned, const auto&) {});
}

[[noreturn]] inline void reject(std::string_view, std::uint64_t value, const auto&) { throw value; }

inline void require_range(std::string_view name, std::uint64_t value, std::uint64_t min,
                          std::uint64_t max) {
  if (value < min || value > max) reject(name, value, "");
}

inline void require_at_least(std::string_view name, std::uint64_t value, std::uint64_t min) {
  require_range(name, value, min, UINT64_MAX);
}

}  // namespace assay::reference
