#include "harness/emulator/floats/format.h"

#include <algorithm>

namespace assay::emulator {
namespace {

bool rounds_outward(bool negative, Rounding rounding) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

// The number's magnitude as a multiple of 2^exponent.
u64 in_units_of(int exponent, ExactNumber number, Rounding rounding) {
  if (exponent <= number.exponent) return number.significand << (number.exponent - exponent);
  const auto dropped = static_cast<unsigned>(exponent - number.exponent);
  const u64 kept = dropped < 64 ? number.significand >> dropped : 0;
  const u64 rest = number.significand & low_bits(dropped);
  if (rounding != Rounding::nearest_even) {
    return kept + (rest != 0 && rounds_outward(number.negative, rounding));
  }
  if (dropped > 64) return 0;
  const u64 half = u64{1} << (dropped - 1);
  return kept + (rest > half || (rest == half && kept % 2 == 1));
}

}  // namespace

ExactNumber round_to_integer(ExactNumber number, Rounding rounding) {
  if (number.exponent >= 0) return number;
  return {number.negative, in_units_of(0, number, rounding), 0};
}

int FloatFormat::least_exponent() const {
  return 1 - static_cast<int>(low_bits(exponent_bits_ - 1) + fraction_bits_);
}

ExactNumber FloatFormat::exact(u64 x) const {
  const int biased = static_cast<int>(magnitude(x) >> fraction_bits_);
  const u64 fraction = x & (least_normal() - 1);
  if (biased == 0) return {is_negative(x), fraction, least_exponent()};
  return {is_negative(x), fraction | least_normal(), least_exponent() + biased - 1};
}

u64 FloatFormat::rounded(ExactNumber number, Rounding rounding, bool flush) const {
  const u64 sign_bit = number.negative ? sign() : 0;
  if (number.significand == 0) return sign_bit;
  const int top = number.exponent + 63 - std::countl_zero(number.significand);
  const int full_unit = top - static_cast<int>(fraction_bits_);
  const int unit = std::max(full_unit, least_exponent());
  if (flush && full_unit < unit) {
    const bool carries = in_units_of(full_unit, number, rounding) == 2 * least_normal();
    return sign_bit | (carries && full_unit + 1 == unit ? least_normal() : 0);
  }
  // The leading one, and a carry out of the fraction, both add to the exponent field.
  const u64 size = (static_cast<u64>(unit - least_exponent()) << fraction_bits_) +
                   in_units_of(unit, number, rounding);
  if (size < infinity()) return sign_bit | size;
  const bool overflows =
      rounding == Rounding::nearest_even || rounds_outward(number.negative, rounding);
  return sign_bit | (overflows ? infinity() : infinity() - 1);
}

u64 convert_float(FloatFormat to, FloatFormat from, u64 x, Rounding rounding, bool flush) {
  if (from.is_finite(x)) return to.rounded(from.exact(x), rounding, flush);
  if (from.is_nan(x)) return to.canonical_nan();
  return to.infinity() | (from.is_negative(x) ? to.sign() : 0);
}

double to_double(FloatFormat format, u64 x) {
  if (format.bits() == 64) return std::bit_cast<double>(x);
  if (format.bits() == 32) return std::bit_cast<float>(static_cast<u32>(x));
  return std::bit_cast<double>(
      convert_float(FloatFormat(Precision::f64), format, x, Rounding::nearest_even));
}

}  // namespace assay::emulator
