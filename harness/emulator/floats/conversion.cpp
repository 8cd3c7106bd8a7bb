#include "harness/emulator/floats/conversion.h"

#include <algorithm>

namespace assay::emulator {
namespace {

// A GPU ignores .ftz on the way to .f16.
u64 source_of(u64 x, FloatConversion how) {
  const FloatFormat from(how.from);
  x &= low_bits(from.bits());
  if (!how.flush || how.from != Precision::f32 || how.to == Precision::f16) return x;
  return from.is_nan(x) ? from.canonical_nan() : from.flushed(x);
}

u64 converted_nan(u64 x, FloatConversion how) {
  const FloatFormat from(how.from), to(how.to);
  // These conversions are moves.
  if (!how.flush && !how.to_whole_number && how.to >= Precision::f32) {
    if (how.from == how.to) return x;
    if (how.from == Precision::bf16 && how.to == Precision::f32) return x << 16;
  }
  if (how.to != Precision::f64 && how.from != Precision::f64) return to.canonical_nan();
  const u64 payload = x << (64 - from.fraction_bits()) >> (64 - to.fraction_bits());
  return (from.is_negative(x) ? to.sign() : 0) | to.infinity() | to.quiet_bit() | payload;
}

}  // namespace

u64 integer_to_float(u64 x, FloatConversion how) {
  const FloatFormat to(how.to);
  const bool negative = how.integer_is_signed && (x >> (how.integer_bits - 1) & 1) != 0;
  const u64 size = (negative ? 0 - x : x) & low_bits(how.integer_bits);
  const u64 result = to.rounded({negative, size, 0}, how.rounding);
  return how.saturate ? to.saturated(result) : result;
}

u64 float_to_integer(u64 x, FloatConversion how) {
  const FloatFormat from(how.from);
  x = source_of(x, how);
  const u64 top_bit = u64{1} << (how.integer_bits - 1);
  if (from.is_nan(x)) {
    if (how.from != Precision::f64 && how.integer_bits != 64) return 0;
    return how.integer_is_signed ? 0 - top_bit : top_bit;
  }
  u64 size = ~u64{0};
  if (from.is_finite(x)) {
    const ExactNumber whole = round_to_integer(from.exact(x), how.rounding);
    if (whole.exponent <= std::countl_zero(whole.significand)) {
      size = whole.significand << whole.exponent;
    }
  }
  if (from.is_negative(x)) return how.integer_is_signed ? 0 - std::min(size, top_bit) : 0;
  return std::min(size, low_bits(how.integer_bits - how.integer_is_signed));
}

u64 float_to_float(u64 x, FloatConversion how) {
  const FloatFormat from(how.from), to(how.to);
  x = source_of(x, how);
  u64 result = 0;
  if (from.is_nan(x)) {
    result = converted_nan(x, how);
  } else if (how.to_whole_number && from.is_finite(x)) {
    result = to.rounded(round_to_integer(from.exact(x), how.rounding), how.rounding);
  } else {
    result = convert_float(to, from, x, how.rounding, how.flush && how.to == Precision::f32);
  }
  if (how.stay_finite && to.magnitude(result) == to.infinity()) --result;
  if (how.relu) result = to.rectified(result);
  return how.saturate ? to.saturated(result) : result;
}

}  // namespace assay::emulator
