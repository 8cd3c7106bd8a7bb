#include <cmath>

#include "harness/emulator/floats/conversion.h"
#include "harness/emulator/floats/modifiers.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/instructions/settings.h"

namespace assay::emulator {
namespace {

template <u64 (*Convert)(u64, FloatConversion)>
u64 convert_elements(u64 a, u64 b, u64 /*c*/, FloatConversion how) {
  return how.packed ? Convert(a, how) << 16 | Convert(b, how) : Convert(a, how);
}

template <class From, class To>
To nearest_float(From a) {
  return static_cast<To>(a);
}

template <class To>
Computation from_word(bool is_signed) {
  return is_signed ? lanewise<nearest_float<s32, To>>() : lanewise<nearest_float<u32, To>>();
}

// The host makes the usual change of precision itself, except to a NaN.
template <class From, class To, class ToBits>
ToBits change_precision(From a, Mode mode) {
  using FromBits = std::conditional_t<sizeof(From) == 8, u64, u32>;
  if (!std::isnan(a)) return std::bit_cast<ToBits>(static_cast<To>(a));
  return static_cast<ToBits>(
      float_to_float(std::bit_cast<FromBits>(a), from_mode<FloatConversion>(mode.value)));
}

std::optional<Computation> plain_conversion(FloatConversion how, bool from_integer) {
  if (how.to < Precision::f32 || how.rounding != Rounding::nearest_even || how.flush ||
      how.saturate || how.to_whole_number)
    return std::nullopt;
  const bool to_double = how.to == Precision::f64;
  if (from_integer) {
    if (how.integer_bits != 32) return std::nullopt;
    return (to_double ? from_word<double> : from_word<float>)(how.integer_is_signed);
  }
  if (how.from < Precision::f32 || how.from == how.to) return std::nullopt;
  return to_double ? lanewise<change_precision<float, double, u64>>()
                   : lanewise<change_precision<double, float, u32>>();
}

FloatConversion take_conversion_modifiers(Decoder& d, std::optional<FloatType> to,
                                          std::optional<FloatType> from) {
  FloatConversion how{.to = to.value_or(FloatType{Precision::f64}).precision,
                      .from = from.value_or(FloatType{Precision::f64}).precision,
                      .packed = to && to->packed};
  if (from && (!to || how.to == how.from)) {
    const std::optional<unsigned> rounding = d.take_one_of({"rni", "rzi", "rmi", "rpi"});
    if (!rounding && !to) d.refuse("it names no rounding mode");
    how.to_whole_number = rounding.has_value();
    how.rounding = static_cast<Rounding>(rounding.value_or(0));
  } else {
    how.rounding = take_rounding(d).value_or(Rounding::nearest_even);
  }
  how.flush = (how.to == Precision::f32 || how.from == Precision::f32) && d.take("ftz");
  how.saturate = d.take("sat");
  if (to && to->is_half() && how.from == Precision::f32) {
    how.relu = d.take("relu");
    how.stay_finite = d.take("satfinite");
  }
  return how;
}

bool decode_float_cvt(Decoder& d) {
  const std::vector<std::string_view> names = type_names(d);
  if (names.size() != 2) return false;
  const std::optional<FloatType> to = float_type_named(names[0]), from = float_type_named(names[1]);
  if ((!to && !from) || (from && from->packed)) return false;
  for (const std::string_view name : names) d.take(name);
  FloatConversion how = take_conversion_modifiers(d, to, from);
  if (!to || !from) {
    const ptx::Type integer = *ptx::type_named(names[to ? 1 : 0]);
    if (!integer.is_integer() || integer.bytes > 8 || how.packed) return false;
    how.integer_bits = bits_of(integer);
    how.integer_is_signed = integer.is_signed();
  }
  const Inputs in = sources(d, how.packed ? 2 : 1, from ? from->bits() : how.integer_bits);
  if (const auto plain = to ? plain_conversion(how, !from) : std::nullopt) {
    d.compute(*plain, d.destination(0), in, {}, to_mode(how));
  } else if (!from) {
    compute_with<convert_elements<integer_to_float>>(d, how, d.destination(0), in);
  } else if (!to) {
    compute_with<convert_elements<float_to_integer>>(d, how, d.destination(0), in);
  } else {
    compute_with<convert_elements<float_to_float>>(d, how, d.destination(0), in);
  }
  return true;
}

}  // namespace

void add_float_conversion_family(InstructionSet& set) { set.add("cvt", decode_float_cvt); }

}  // namespace assay::emulator
