#pragma once

#include "harness/emulator/floats/format.h"

namespace assay::emulator {

enum class FloatOperation : u8 { add, sub, mul, fma, div, rcp, sqrt, abs, neg, min, max, copysign };

// An arithmetic instruction and its modifiers.
struct FloatArithmetic {
  FloatOperation operation = FloatOperation::add;
  Precision precision : 2 = Precision::f32;
  Rounding rounding : 2 = Rounding::nearest_even;
  bool packed : 1 = false;  // two 16-bit numbers side by side
  bool flush : 1 = false;
  bool saturate : 1 = false;
  bool relu : 1 = false;
  bool nan_wins : 1 = false;  // .NaN of min and max
  bool xor_sign : 1 = false;  // .xorsign.abs
};

// Operands that the operation lacks must be 0.
u64 float_arithmetic(u64 a, u64 b, u64 c, FloatArithmetic how);

}  // namespace assay::emulator
