#pragma once

#include "harness/emulator/lanes.h"

// IEEE 754 numbers of any width, held as their bits.
namespace assay::emulator {

// In the order of .rn, .rz, .rm and .rp.
enum class Rounding : u8 { nearest_even, toward_zero, down, up };

enum class Precision : u8 { f16, bf16, f32, f64 };

// significand * 2^exponent, with a sign.
struct ExactNumber {
  bool negative = false;
  u64 significand = 0;
  int exponent = 0;
};

// Drops the fraction. The exponent of the result is not negative.
ExactNumber round_to_integer(ExactNumber number, Rounding rounding);

class FloatFormat {
 public:
  explicit constexpr FloatFormat(Precision precision)
      : exponent_bits_(std::array<u8, 4>{5, 8, 8, 11}[static_cast<u8>(precision)]),
        fraction_bits_(std::array<u8, 4>{10, 7, 23, 52}[static_cast<u8>(precision)]) {}

  constexpr unsigned bits() const { return 1 + exponent_bits_ + fraction_bits_; }
  constexpr unsigned fraction_bits() const { return fraction_bits_; }
  constexpr u64 sign() const { return u64{1} << (bits() - 1); }
  constexpr u64 least_normal() const { return u64{1} << fraction_bits_; }
  constexpr u64 quiet_bit() const { return least_normal() / 2; }
  constexpr u64 one() const { return low_bits(exponent_bits_ - 1) << fraction_bits_; }
  constexpr u64 infinity() const { return low_bits(exponent_bits_) << fraction_bits_; }
  // The NaN that a GPU gives when it keeps no payload.
  constexpr u64 canonical_nan() const { return sign() - 1; }

  constexpr u64 magnitude(u64 x) const { return x & (sign() - 1); }
  constexpr bool is_negative(u64 x) const { return (x & sign()) != 0; }
  constexpr bool is_nan(u64 x) const { return magnitude(x) > infinity(); }
  constexpr bool is_finite(u64 x) const { return magnitude(x) < infinity(); }

  // .ftz: a subnormal becomes a zero of the same sign.
  constexpr u64 flushed(u64 x) const { return magnitude(x) < least_normal() ? x & sign() : x; }
  // .sat: clamps to [+0, 1], and a NaN becomes +0.
  constexpr u64 saturated(u64 x) const {
    return is_nan(x) || is_negative(x) ? 0 : x < one() ? x : one();
  }
  // .relu: what is negative becomes +0.
  constexpr u64 rectified(u64 x) const {
    return is_nan(x) ? canonical_nan() : is_negative(x) ? 0 : x;
  }

  // `x` must be finite.
  ExactNumber exact(u64 x) const;
  // With `flush`, the number is rounded as if the exponent had no floor, and is zero if it is then
  // below the normal range.
  u64 rounded(ExactNumber number, Rounding rounding, bool flush = false) const;

 private:
  int least_exponent() const;

  unsigned exponent_bits_, fraction_bits_;
};

// A NaN becomes the canonical one.
u64 convert_float(FloatFormat to, FloatFormat from, u64 x, Rounding rounding, bool flush = false);

double to_double(FloatFormat format, u64 x);

}  // namespace assay::emulator
