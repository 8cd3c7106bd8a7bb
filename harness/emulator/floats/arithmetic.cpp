#include "harness/emulator/floats/arithmetic.h"

#include <cfenv>
#include <cmath>

namespace assay::emulator {
namespace {

constexpr FloatFormat kDouble(Precision::f64);

// The volatile accesses keep the operation between the two changes of rounding mode.
template <class T>
T on_host(FloatOperation operation, Rounding rounding, T a, T b, T c) {
  constexpr std::array<int, 4> kHostModes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const bool directed = rounding != Rounding::nearest_even;
  const volatile T x = a, y = b, z = c;
  if (directed) std::fesetround(kHostModes[static_cast<u8>(rounding)]);
  const volatile T result = [&]() -> T {
    switch (operation) {
      case FloatOperation::add:
        return x + y;
      case FloatOperation::sub:
        return x - y;
      case FloatOperation::mul:
        return x * y;
      case FloatOperation::div:
        return x / y;
      case FloatOperation::rcp:
        return 1 / x;
      case FloatOperation::sqrt:
        return std::sqrt(x);
      default:
        return std::fma(x, y, z);
    }
  }();
  if (directed) std::fesetround(FE_TONEAREST);
  return result;
}

// A GPU passes on the payload of a double's NaN, and of no other.
u64 double_nan(std::initializer_list<u64> operands) {
  for (const u64 operand : operands) {
    if (kDouble.is_nan(operand)) return operand | kDouble.quiet_bit();
  }
  return kDouble.sign() | kDouble.infinity() | kDouble.quiet_bit();
}

// The exact result, or else its odd neighbour, so that rounding it again to fewer bits is right.
u64 rounded_to_odd(FloatOperation operation, Rounding rounding, double a, double b, double c) {
  const u64 down = std::bit_cast<u64>(on_host(operation, Rounding::down, a, b, c));
  const u64 up = std::bit_cast<u64>(on_host(operation, Rounding::up, a, b, c));
  if (kDouble.magnitude(down | up) == 0) return rounding == Rounding::down ? down : up;
  return down % 2 == 1 ? down : up;
}

u64 correctly_rounded(u64 a, u64 b, u64 c, FloatArithmetic how) {
  const FloatFormat format(how.precision);
  const double x = to_double(format, a), y = to_double(format, b), z = to_double(format, c);
  if (how.precision == Precision::f64) {
    const u64 result = std::bit_cast<u64>(on_host(how.operation, how.rounding, x, y, z));
    if (!format.is_nan(result)) return result;
    return how.operation == FloatOperation::div ? double_nan({a, b}) : double_nan({b, c, a});
  }
  if (how.precision == Precision::f32) {
    const u32 result = std::bit_cast<u32>(on_host<float>(how.operation, how.rounding, x, y, z));
    if (format.is_nan(result)) return format.canonical_nan();
    if (!how.flush || format.magnitude(result) != format.least_normal()) return result;
  }
  const u64 precise = rounded_to_odd(how.operation, how.rounding, x, y, z);
  return convert_float(format, kDouble, precise, how.rounding, how.flush);
}

// -0 counts as less than +0.
u64 extreme(u64 a, u64 b, FloatArithmetic how) {
  const FloatFormat format(how.precision);
  const u64 sign = how.xor_sign ? (a ^ b) & format.sign() : 0;
  if (how.xor_sign) {
    a = format.magnitude(a);
    b = format.magnitude(b);
  }
  const int nans = format.is_nan(a) + format.is_nan(b);
  if (nans == 2 || (nans == 1 && how.nan_wins)) {
    return how.precision == Precision::f64 ? double_nan({b, a}) : format.canonical_nan();
  }
  if (nans == 1) return sign | (format.is_nan(a) ? b : a);
  const auto rank = [&](u64 x) {
    return static_cast<s64>(format.is_negative(x) ? ~format.magnitude(x) : x);
  };
  return sign | ((rank(a) < rank(b)) == (how.operation == FloatOperation::min) ? a : b);
}

u64 with_new_sign(u64 a, FloatArithmetic how) {
  const FloatFormat format(how.precision);
  if (format.is_nan(a)) {
    return how.precision == Precision::f64 ? double_nan({a}) : format.canonical_nan();
  }
  return how.operation == FloatOperation::abs ? format.magnitude(a) : a ^ format.sign();
}

u64 on_one_element(std::array<u64, 3> operands, FloatArithmetic how) {
  const FloatFormat format(how.precision);
  for (u64& operand : operands) {
    operand &= low_bits(format.bits());
    if (how.flush) operand = format.flushed(operand);
  }
  const auto [a, b, c] = operands;
  switch (how.operation) {
    case FloatOperation::copysign:
      return (a & format.sign()) | format.magnitude(b);
    case FloatOperation::abs:
    case FloatOperation::neg:
      return with_new_sign(a, how);
    case FloatOperation::min:
    case FloatOperation::max:
      return extreme(a, b, how);
    default:
      break;
  }
  u64 result = correctly_rounded(a, b, c, how);
  if (how.flush) result = format.flushed(result);
  if (how.relu) result = format.rectified(result);
  return how.saturate ? format.saturated(result) : result;
}

}  // namespace

u64 float_arithmetic(u64 a, u64 b, u64 c, FloatArithmetic how) {
  const u64 low = on_one_element({a, b, c}, how);
  return how.packed ? low | on_one_element({a >> 16, b >> 16, c >> 16}, how) << 16 : low;
}

}  // namespace assay::emulator
