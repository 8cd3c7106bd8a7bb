#include "harness/emulator/floats/modifiers.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/instructions/logic.h"
#include "harness/emulator/instructions/settings.h"

namespace assay::emulator {
namespace {

enum FloatRelation : u8 { kIsLess = 1, kIsEqual = 2, kIsGreater = 4, kIsUnordered = 8 };

struct FloatComparison {
  u8 relations = 0;  // those for which it holds
  Precision precision = Precision::f32;
  bool flush = false;
  u8 shift = 0;  // of the element in its register
};

bool compare_floats(u64 a, u64 b, u64 /*c*/, FloatComparison how) {
  const FloatFormat format(how.precision);
  const auto value = [&](u64 x) {
    return to_double(format, how.flush ? format.flushed(x >> how.shift) : x >> how.shift);
  };
  const double x = value(a), y = value(b);
  const u8 relation = x < y ? kIsLess : x == y ? kIsEqual : x > y ? kIsGreater : kIsUnordered;
  return (how.relations & relation) != 0;
}

// The verdicts on both elements, or else the verdict and its opposite, each joined to operand 3.
std::vector<Reg> decode_verdicts(Decoder& d, FloatType type, unsigned count) {
  // In the order of their sets of relations.
  const std::optional<unsigned> index = d.take_one_of(
      {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  const std::optional<unsigned> logic = d.take_one_of({"and", "or", "xor"});
  if (!index) d.refuse("it names no comparison");
  expect_operands(d, logic ? 4 : 3);
  FloatComparison how{static_cast<u8>(*index + 1), type.precision, take_flush(d, type.precision)};
  const Inputs in = {d.source(1, type.bits()), d.source(2, type.bits())};
  std::vector<Reg> verdicts(count);
  for (Reg& verdict : verdicts) {
    verdict = d.temporary(1);
    compute_with<compare_floats>(d, how, verdict, in);
    if (logic) compute_logic(d, static_cast<Logic>(*logic), verdict, verdict, d.source(3, 1));
    if (type.packed) how.shift = 16;
    if (!type.packed) how.relations = ~how.relations;
  }
  return verdicts;
}

bool decode_float_setp(Decoder& d) {
  const std::optional<FloatType> type = take_float_type(d);
  if (!type) return false;
  const ptx::Operand& out = d.operand(0);
  const bool two = out.kind == ptx::Operand::Kind::pair;
  const std::vector<Reg> verdicts = decode_verdicts(d, *type, two ? 2 : 1);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    d.move(d.destination(two ? out.elements.at(i) : out, 1), verdicts[i]);
  }
  return true;
}

u32 truth_values(bool low, bool high, Mode truth) {
  return (low ? truth.value : 0) | (high ? truth.value << 16 : 0);
}

bool decode_float_set(Decoder& d) {
  const std::vector<std::string_view> names = type_names(d);
  const std::optional<FloatType> type = take_float_type(d);
  if (!type || names.size() != 2) return false;
  u32 truth = type->packed ? 0xffff : 0xffffffff;
  if (const std::optional<FloatType> result = float_type_named(names[0])) {
    truth = FloatFormat(result->precision).one();
    if (result->precision != Precision::f64) d.take(names[0]);
  } else {
    d.take_one_of({"u16", "s16", "u32", "s32"});
  }
  std::vector<Reg> verdicts = decode_verdicts(d, *type, type->packed ? 2 : 1);
  verdicts.push_back(d.constant(0, 1));
  d.compute(lanewise<truth_values>(), d.destination(0), {verdicts[0], verdicts[1]}, {}, truth);
  return true;
}

template <class T>
T first_if(T a, T b, bool first) {
  return first ? a : b;
}

bool decode_float_slct(Decoder& d) {
  const std::vector<std::string_view> names = type_names(d);
  if (names.size() != 2 || names[1] != "f32") return false;
  const unsigned bits = bits_of(d.take_type());
  d.take("f32");
  expect_operands(d, 4);
  const Reg first = d.temporary(1);
  compute_with<compare_floats>(
      d, FloatComparison{kIsEqual | kIsGreater, Precision::f32, d.take("ftz")}, first,
      {d.source(3, 32)});
  d.compute(bits == 64 ? lanewise<first_if<u64>>() : lanewise<first_if<u32>>(), d.destination(0),
            {d.source(1, bits), d.source(2, bits), first}, {.moved = 0b11});
  return true;
}

struct FloatTest {
  enum class Property : u8 { finite, infinite, number, not_a_number, normal, subnormal } property;
  Precision precision;
};

bool test_float(u64 x, u64 /*b*/, u64 /*c*/, FloatTest test) {
  const FloatFormat format(test.precision);
  const bool finite = format.is_finite(x), nan = format.is_nan(x);
  const bool subnormal = format.flushed(x) != x;
  // PTX counts zero as normal.
  return std::array{
      finite, !finite && !nan, !nan, nan, finite && !subnormal, subnormal}[static_cast<u8>(
      test.property)];
}

bool decode_testp(Decoder& d) {
  const std::optional<FloatType> type = take_float_type(d);
  const std::optional<unsigned> property =
      d.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (!type || type->is_half() || !property) return false;
  const FloatTest test{static_cast<FloatTest::Property>(*property), type->precision};
  compute_with<test_float>(d, test, d.destination(0), sources(d, 1, type->bits()));
  return true;
}

}  // namespace

void add_float_comparison_family(InstructionSet& set) {
  set.add("setp", decode_float_setp);
  set.add("set", decode_float_set);
  set.add("slct", decode_float_slct);
  set.add("testp", decode_testp);
}

}  // namespace assay::emulator
