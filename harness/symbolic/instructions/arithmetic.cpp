#include "harness/symbolic/decoder.h"

namespace assay::symbolic {
namespace {

enum class Part : std::uint8_t { low, high, wide };

Value product_part(const Value& a, const Value& b, Part part, bool is_signed) {
  if (part == Part::low) return a * b;
  const unsigned bits = a.width();
  const Value first = resize(a, 2 * bits, is_signed),
              whole = first * resize(b, 2 * bits, is_signed);
  return part == Part::high ? slice(whole, bits, bits) : whole;
}

Value saturating_sum(const Value& a, const Value& b, bool subtracts) {
  const Value x = resize(a, 33, true), y = resize(b, 33, true), sum = subtracts ? x - y : x + y;
  const Value overflows = sign_of(sum) ^ slice(sum, 31, 1);
  return select(overflows, select(sign_of(sum), a.like(0x80000000), a.like(0x7fffffff)),
                slice(sum, 0, 32));
}

// The flag is above the sum. The machine subtracts by adding the complement, so after a subtraction
// the flag is set if there was no borrow.
Value sum_with_flag(const Value& a, const Value& b, const Value& flag, bool subtracts) {
  const auto sum_at = [&](unsigned bits) {
    const Value x = resize(a, bits), y = resize(b, bits), two = subtracts ? x - y : x + y;
    return subtracts ? two - resize(~flag, bits) : two + resize(flag, bits);
  };
  const Value sum = sum_at(a.width()), top = sign_of(sum_at(a.width() + 1));
  return concat(subtracts ? ~top : top, sum);
}

// The flag becomes the last operand.
void use_flag(Decoder& d, bool reads, bool writes, bool subtracts) {
  reads ? d.op.in.push_back(d.carry_flag()) : d.read_number(subtracts ? 1 : 0, 1);
  d.op.out.push_back(writes ? d.carry_flag() : Operand{.bits = 1});
}

template <bool Subtracts, bool ReadsFlag>
void decode_sum(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  const unsigned bits = bits_of(type);
  if (const bool writes_flag = d.take("cc"); writes_flag || ReadsFlag) {
    d.compute(bits, {bits, bits},
              [](Operands in) { return sum_with_flag(in[0], in[1], in[2], Subtracts); });
    return use_flag(d, ReadsFlag, writes_flag, Subtracts);
  }
  const bool saturates = bits == 32 && type.is_signed() && d.take("sat");
  d.compute(bits, {bits, bits}, [=](Operands in) {
    if (saturates) return saturating_sum(in[0], in[1], Subtracts);
    return Subtracts ? in[0] - in[1] : in[0] + in[1];
  });
}

void decode_mul(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  const auto part = static_cast<Part>(d.choose({"lo", "hi", "wide"}));
  const unsigned bits = bits_of(type);
  d.compute(part == Part::wide ? 2 * bits : bits, {bits, bits},
            [=](Operands in) { return product_part(in[0], in[1], part, type.is_signed()); });
}

template <bool ReadsFlag>
void decode_mad(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  const auto part = static_cast<Part>(d.choose({"lo", "hi", "wide"}));
  const unsigned bits = bits_of(type), result = part == Part::wide ? 2 * bits : bits;
  const bool writes_flag = d.take("cc"), has_flag = writes_flag || ReadsFlag;
  const bool saturates =
      !has_flag && part == Part::high && bits == 32 && type.is_signed() && d.take("sat");
  d.require(!has_flag || part != Part::wide);
  d.compute(result, {bits, bits, result}, [=](Operands in) {
    const Value product = product_part(in[0], in[1], part, type.is_signed());
    if (has_flag) return sum_with_flag(product, in[2], in[3], false);
    return saturates ? saturating_sum(product, in[2], false) : product + in[2];
  });
  if (has_flag) use_flag(d, ReadsFlag, writes_flag, false);
}

template <bool Adds>
void decode_product_24(Decoder& d) {
  const bool is_high = d.choose({"lo", "hi"}) == 1, is_signed = d.choose({"u32", "s32"}) == 1;
  const bool saturates = Adds && is_high && is_signed && d.take("sat");
  const Meaning meaning = [=](Operands in) {
    const Value a = slice(in[0], 0, 24), b = slice(in[1], 0, 24);
    const Value product = slice(product_part(a, b, Part::wide, is_signed), is_high ? 16 : 0, 32);
    if (!Adds) return product;
    return saturates ? saturating_sum(product, in[2], false) : product + in[2];
  };
  Adds ? d.compute(32, {32, 32, 32}, meaning) : d.compute(32, {32, 32}, meaning);
}

Value absolute_value(const Value& a) { return select(sign_of(a), -a, a); }

// PTX leaves division by zero to the machine, which gives all ones.
template <bool Remainder>
void decode_division(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  const unsigned bits = bits_of(type);
  d.compute(bits, {bits, bits}, [=](Operands in) {
    const Value a = type.is_signed() ? absolute_value(in[0]) : in[0];
    const Value b = type.is_signed() ? absolute_value(in[1]) : in[1];
    Value result = Remainder ? a % b : a / b;
    if (type.is_signed()) {
      const Value is_negative = Remainder ? sign_of(in[0]) : sign_of(in[0]) ^ sign_of(in[1]);
      result = select(is_negative, -result, result);
    }
    return select(is_zero(in[1]), ~a.like(0), result);
  });
}

template <bool Absolute>
void decode_sign(Decoder& d) {
  const unsigned bits = bits_of(d.take_integer_type());
  d.compute(bits, {bits}, [](Operands in) { return Absolute ? absolute_value(in[0]) : -in[0]; });
}

template <bool Least>
void decode_extreme(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  const unsigned bits = bits_of(type);
  const bool is_signed = type.is_signed(), drops_negative = is_signed && d.take("relu");
  d.compute(bits, {bits, bits}, [=](Operands in) {
    const Value chosen = (Least ? minimum : maximum)(in[0], in[1], is_signed);
    return drops_negative ? maximum(chosen, chosen.like(0), true) : chosen;
  });
}

void decode_sad(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  const unsigned bits = bits_of(type);
  d.compute(bits, {bits, bits, bits}, [=](Operands in) {
    const Value difference = in[0] - in[1];
    return in[2] + select(less(in[0], in[1], type.is_signed()), -difference, difference);
  });
}

template <unsigned Products>
void decode_dot_product(Decoder& d) {
  const unsigned first_byte = Products == 2 ? 2 * d.choose({"lo", "hi"}) : 0;
  const bool a_is_signed = d.take_integer_type().is_signed();
  const bool b_is_signed = d.take_integer_type().is_signed();
  d.compute(32, {32, 32, 32}, [=](Operands in) {
    constexpr unsigned kBits = 32 / Products;
    Value sum = in[2];
    for (unsigned i = 0; i < Products; ++i) {
      const Value a = resize(slice(in[0], kBits * i, kBits), 32, a_is_signed);
      sum = sum + a * resize(slice(in[1], 8 * (first_byte + i), 8), 32, b_is_signed);
    }
    return sum;
  });
}

}  // namespace

void add_arithmetic(InstructionSet& set) {
  set.insert({{"add", decode_sum<false, false>},
              {"addc", decode_sum<false, true>},
              {"sub", decode_sum<true, false>},
              {"subc", decode_sum<true, true>},
              {"mul", decode_mul},
              {"mad", decode_mad<false>},
              {"madc", decode_mad<true>},
              {"mul24", decode_product_24<false>},
              {"mad24", decode_product_24<true>},
              {"div", decode_division<false>},
              {"rem", decode_division<true>},
              {"neg", decode_sign<false>},
              {"abs", decode_sign<true>},
              {"min", decode_extreme<true>},
              {"max", decode_extreme<false>},
              {"sad", decode_sad},
              {"dp2a", decode_dot_product<2>},
              {"dp4a", decode_dot_product<4>}});
}

}  // namespace assay::symbolic
