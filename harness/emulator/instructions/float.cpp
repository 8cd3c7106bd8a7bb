#include <cmath>

#include "harness/emulator/access.h"
#include "harness/emulator/floats/arithmetic.h"
#include "harness/emulator/floats/modifiers.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/instructions/settings.h"

namespace assay::emulator {
namespace {

[[gnu::always_inline]] inline u32 canonical_bits(float x) {
  constexpr u32 kNan = FloatFormat(Precision::f32).canonical_nan();
  const auto bits = std::bit_cast<u32>(x);
  return (bits & 0x7fffffff) > 0x7f800000 ? kNan : bits;
}

u32 plain_add(float a, float b) { return canonical_bits(a + b); }
u32 plain_sub(float a, float b) { return canonical_bits(a - b); }
u32 plain_mul(float a, float b) { return canonical_bits(a * b); }
u32 plain_fma(float a, float b, float c) { return canonical_bits(std::fma(a, b, c)); }

// A NaN's payload is left to the general rule.
template <FloatOperation Operation>
[[gnu::always_inline]] inline u64 plain_double(double a, double b, double c) {
  const double result = Operation == FloatOperation::add   ? a + b
                        : Operation == FloatOperation::sub ? a - b
                        : Operation == FloatOperation::mul ? a * b
                                                           : std::fma(a, b, c);
  if (!std::isnan(result)) return std::bit_cast<u64>(result);
  return float_arithmetic(std::bit_cast<u64>(a), std::bit_cast<u64>(b), std::bit_cast<u64>(c),
                          FloatArithmetic{.operation = Operation, .precision = Precision::f64});
}

template <FloatOperation Operation>
u64 plain_double_pair(double a, double b) {
  return plain_double<Operation>(a, b, 0);
}

// Nearly all floating-point work is one of these.
std::optional<Computation> plain_computation(FloatArithmetic how) {
  using enum FloatOperation;
  if (how.precision < Precision::f32 || how.rounding != Rounding::nearest_even || how.flush ||
      how.saturate || how.operation > fma) {
    return std::nullopt;
  }
  const auto index = static_cast<u8>(how.operation);
  if (how.precision == Precision::f32) {
    return std::array{vectorised<plain_add>(), vectorised<plain_sub>(), vectorised<plain_mul>(),
                      vectorised<plain_fma>()}[index];
  }
  return std::array{lanewise<plain_double_pair<add>>(), lanewise<plain_double_pair<sub>>(),
                    lanewise<plain_double_pair<mul>>(), vectorised<plain_double<fma>>()}[index];
}

void take_rounding_modifiers(Decoder& d, FloatArithmetic& how) {
  const bool is_half = how.precision < Precision::f32;
  const bool is_basic = how.operation <= FloatOperation::fma;
  const std::optional<Rounding> rounding = take_rounding(d);
  if (!rounding && how.operation >= FloatOperation::fma) d.refuse("it names no rounding mode");
  how.rounding = rounding.value_or(Rounding::nearest_even);
  if (is_half && (!is_basic || how.rounding != Rounding::nearest_even)) d.refuse();
  how.relu = is_half && how.operation == FloatOperation::fma && d.take("relu");
  how.saturate = is_basic && !how.relu &&
                 (how.precision == Precision::f32 || how.precision == Precision::f16) &&
                 d.take("sat");
}

bool decode_float_arithmetic(Decoder& d, FloatOperation operation, unsigned operands) {
  const std::optional<FloatType> type = take_float_type(d);
  if (!type || d.has("approx") || d.has("full")) return false;
  FloatArithmetic how{.operation = operation, .precision = type->precision, .packed = type->packed};
  how.flush = operation != FloatOperation::copysign && take_flush(d, type->precision);
  if (operation <= FloatOperation::sqrt) take_rounding_modifiers(d, how);
  if ((operation == FloatOperation::min || operation == FloatOperation::max) &&
      type->precision != Precision::f64) {
    how.nan_wins = d.take("NaN");
    how.xor_sign = d.has("abs") && d.take("xorsign") && d.take("abs");
  }
  const Inputs in = sources(d, operands, type->bits());
  if (const std::optional<Computation> plain = plain_computation(how)) {
    d.compute(*plain, d.destination(0), in);
  } else {
    compute_with<float_arithmetic>(d, how, d.destination(0), in);
  }
  return true;
}

template <FloatOperation Operation, unsigned Operands>
bool decode_float(Decoder& d) {
  return decode_float_arithmetic(d, Operation, Operands);
}

// Global memory adds in the cache, which flushes .f32 subnormals and leaves .f64 NaNs as they are.
template <Precision Of, bool Packed>
u64 atomic_float_sum(u64 old, u64 b, u64 /*c*/, ptx::Space space) {
  const bool in_cache = space != ptx::Space::shared;
  if (Of == Precision::f64 && in_cache) {
    if (FloatFormat(Of).is_nan(b)) return b;
    if (FloatFormat(Of).is_nan(old)) return old;
  }
  const bool flush = Of == Precision::f32 && in_cache;
  return float_arithmetic(b, old, 0,
                          FloatArithmetic{.precision = Of, .packed = Packed, .flush = flush});
}

bool decode_float_atomic(Decoder& d) {
  using enum Precision;
  const std::optional<FloatType> type = take_float_type(d);
  if (!type) return false;
  if (!d.take("add") || type->is_half() != d.take("noftz")) d.refuse();
  constexpr std::array<AtomicUpdate, 6> kSums = {
      atomic_float_sum<f16, false>, atomic_float_sum<bf16, false>, atomic_float_sum<f32, false>,
      atomic_float_sum<f64, false>, atomic_float_sum<f16, true>,   atomic_float_sum<bf16, true>};
  decode_atomic(d, kSums[static_cast<u8>(type->precision) + 4 * type->packed], type->bits());
  return true;
}

}  // namespace

void add_float_family(InstructionSet& set) {
  using Operation = FloatOperation;
  set.add("add", decode_float<Operation::add, 2>);
  set.add("sub", decode_float<Operation::sub, 2>);
  set.add("mul", decode_float<Operation::mul, 2>);
  set.add("fma", decode_float<Operation::fma, 3>);
  set.add("mad", decode_float<Operation::fma, 3>);
  set.add("div", decode_float<Operation::div, 2>);
  set.add("rcp", decode_float<Operation::rcp, 1>);
  set.add("sqrt", decode_float<Operation::sqrt, 1>);
  set.add("abs", decode_float<Operation::abs, 1>);
  set.add("neg", decode_float<Operation::neg, 1>);
  set.add("min", decode_float<Operation::min, 2>);
  set.add("max", decode_float<Operation::max, 2>);
  set.add("copysign", decode_float<Operation::copysign, 2>);
  set.add("atom", decode_float_atomic);
  set.add("red", decode_float_atomic);
}

}  // namespace assay::emulator
