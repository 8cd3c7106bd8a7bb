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
  if (!from) {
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
