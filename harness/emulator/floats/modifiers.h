#pragma once

#include <optional>

#include "harness/emulator/decoder.h"
#include "harness/emulator/floats/format.h"

namespace assay::emulator {

struct FloatType {
  Precision precision = Precision::f32;
  bool packed = false;  // .f16x2 or .bf16x2

  bool is_half() const { return precision < Precision::f32; }
  unsigned bits() const { return packed ? 32 : FloatFormat(precision).bits(); }
};

inline std::optional<FloatType> float_type_named(std::string_view name) {
  constexpr std::array<std::string_view, 6> kNames = {"f16", "bf16",  "f32",
                                                      "f64", "f16x2", "bf16x2"};
  const std::size_t index = std::ranges::find(kNames, name) - kNames.begin();
  if (index == kNames.size()) return std::nullopt;
  return FloatType{static_cast<Precision>(index % 4), index >= 4};
}

// The modifiers that name types, in order.
inline std::vector<std::string_view> type_names(const Decoder& d) {
  std::vector<std::string_view> names;
  for (const std::string& name : d.instruction().modifiers) {
    if (ptx::type_named(name) || float_type_named(name)) names.emplace_back(name);
  }
  return names;
}

// Takes the instruction's last type, if that is a float.
inline std::optional<FloatType> take_float_type(Decoder& d) {
  const std::vector<std::string_view> names = type_names(d);
  const std::optional<FloatType> type =
      names.empty() ? std::nullopt : float_type_named(names.back());
  if (type) d.take(names.back());
  return type;
}

inline std::optional<Rounding> take_rounding(Decoder& d) {
  const std::optional<unsigned> index = d.take_one_of({"rn", "rz", "rm", "rp"});
  return index ? std::optional(static_cast<Rounding>(*index)) : std::nullopt;
}

// .ftz, which exists for .f32 and .f16 alone.
inline bool take_flush(Decoder& d, Precision precision) {
  return (precision == Precision::f32 || precision == Precision::f16) && d.take("ftz");
}

}  // namespace assay::emulator
