#pragma once

#include "harness/emulator/floats/format.h"

namespace assay::emulator {

// A cvt of which at least one side is a float, and its modifiers.
struct FloatConversion {
  Precision to : 2 = Precision::f32;
  Precision from : 2 = Precision::f32;
  Rounding rounding : 2 = Rounding::nearest_even;
  bool to_whole_number : 1 = false;  // .rni and its like
  bool packed : 1 = false;           // two sources become the halves of one register
  bool flush : 1 = false;
  bool saturate : 1 = false;
  bool relu : 1 = false;
  bool stay_finite : 1 = false;
  bool integer_is_signed : 1 = false;
  u8 integer_bits = 0;
};

u64 integer_to_float(u64 x, FloatConversion how);
// Clamps to the integer's range, and extends it to 64 bits.
u64 float_to_integer(u64 x, FloatConversion how);
u64 float_to_float(u64 x, FloatConversion how);

}  // namespace assay::emulator
