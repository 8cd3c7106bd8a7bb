#include "harness/symbolic/decoder.h"

namespace assay::symbolic {
namespace {

template <Value (*Combine)(const Value&, const Value&)>
void decode_logic(Decoder& d) {
  const unsigned bits = bits_of(d.take_type());
  d.compute(bits, {bits, bits}, [](Operands in) { return Combine(in[0], in[1]); });
}

void decode_not(Decoder& d) {
  const unsigned bits = bits_of(d.take_type());
  d.compute(bits, {bits}, [](Operands in) { return ~in[0]; });
}

void decode_cnot(Decoder& d) {
  const unsigned bits = bits_of(d.take_integer_type());
  d.compute(bits, {bits}, [=](Operands in) { return resize(is_zero(in[0]), bits); });
}

// As an xor of products, so that a table of xors gives the terms that plain xors do.
Value look_up(Operands in, unsigned operands, unsigned table) {
  if (operands == 0) return {32, (table & 1) != 0 ? ~0U : 0};
  const unsigned rows = 1U << (operands - 1), if_clear = table & ((1U << rows) - 1);
  const Value base = look_up(in + 1, operands - 1, if_clear);
  return base ^ (in[0] & look_up(in + 1, operands - 1, if_clear ^ table >> rows));
}

void decode_lop3(Decoder& d) {
  d.require(d.take("b32") && d.operand(4).kind == ptx::Operand::Kind::integer);
  d.compute(32, {32, 32, 32, 8}, [](Operands in) { return look_up(in, 3, in[3].number()); });
}

template <bool Left>
void decode_shift(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  d.compute(bits_of(type), {bits_of(type), 32}, [=](Operands in) {
    return Left ? shift_left(in[0], in[1]) : shift_right(in[0], in[1], type.is_signed());
  });
}

Value clamped_or_wrapped(const Value& count, bool clamps) {
  return clamps ? minimum(count, count.like(32)) : count & count.like(31);
}

void decode_shf(Decoder& d) {
  const bool is_left = d.choose({"r", "l"}) == 1, clamps = d.choose({"wrap", "clamp"}) == 1;
  d.require(d.take("b32"));
  d.compute(32, {32, 32, 32}, [=](Operands in) {
    const Value both = concat(in[1], in[0]), count = clamped_or_wrapped(in[2], clamps);
    return is_left ? slice(shift_left(both, count), 32, 32)
                   : slice(shift_right(both, count), 0, 32);
  });
}

Value permuted_bytes(const Value& bytes, const Value& selectors) {
  Value result;
  for (unsigned place = 0; place < 4; ++place) {
    const Value first_bit = concat(slice(selectors, 4 * place, 3), {3, 0});
    const Value byte = slice(shift_right(bytes, first_bit), 0, 8);
    const Value wants_sign = slice(selectors, 4 * place + 3, 1);
    const bool is_plain = wants_sign.is_known() && wants_sign.number() == 0;
    result =
        concat(is_plain ? byte : select(wants_sign, resize(sign_of(byte), 8, true), byte), result);
  }
  return result;
}

void decode_prmt(Decoder& d) {
  // For each mode, the selectors of its four choices, the first lowest.
  static constexpr std::array<std::uint64_t, 6> kModes = {
      0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
      0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  const std::optional<unsigned> mode = d.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  d.require(d.take("b32"));
  d.compute(32, {32, 32, 32}, [=](Operands in) {
    const Value selectors =
        mode ? shift_right({64, kModes[*mode]}, concat(slice(in[2], 0, 2), {4, 0})) : in[2];
    return permuted_bytes(concat(in[1], in[0]), selectors);
  });
}

template <Value (*Count)(const Value&)>
void decode_count(Decoder& d) {
  d.compute(32, {bits_of(d.take_integer_type())},
            [](Operands in) { return resize(Count(in[0]), 32); });
}

void decode_brev(Decoder& d) {
  const unsigned bits = bits_of(d.take_integer_type());
  d.compute(bits, {bits}, [](Operands in) { return reverse_bits(in[0]); });
}

void decode_bfind(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  const bool as_shift = d.take("shiftamt");
  d.compute(32, {bits_of(type)}, [=](Operands in) {
    const Value bits = type.is_signed() ? select(sign_of(in[0]), ~in[0], in[0]) : in[0];
    const Value zeros = resize(leading_zeros(bits), 32);
    return select(is_zero(bits), zeros.like(~0U),
                  as_shift ? zeros : zeros.like(bits.width() - 1) - zeros);
  });
}

Value lowest_ones(unsigned bits, const Value& count) { return ~shift_left(~Value(bits, 0), count); }

// PTX says that a position or a length is taken modulo 256. A GPU does so for 32-bit fields alone.
Value field_operand(const Value& operand, unsigned bits) {
  return bits == 32 ? operand & operand.like(0xff) : operand;
}

Value lowest_field(const Value& a, const Value& length, bool is_signed) {
  if (!is_signed) return a & lowest_ones(a.width(), length);
  const Value width = length.like(a.width()), spare = width - minimum(length, width);
  return shift_right(shift_left(a, spare), spare, true);
}

void decode_bfe(Decoder& d) {
  const ptx::Type type = d.take_integer_type();
  const unsigned bits = bits_of(type);
  d.compute(bits, {bits, 32, 32}, [=](Operands in) {
    const Value shifted = shift_right(in[0], field_operand(in[1], bits), type.is_signed());
    return lowest_field(shifted, field_operand(in[2], bits), type.is_signed());
  });
}

void decode_bfi(Decoder& d) {
  const unsigned bits = bits_of(d.take_integer_type());
  d.compute(bits, {bits, bits, 32, 32}, [=](Operands in) {
    const Value position = field_operand(in[2], bits);
    const Value mask = shift_left(lowest_ones(bits, field_operand(in[3], bits)), position);
    const Value kept = in[1] & ~mask;
    return kept | (shift_left(in[0], position) & mask);
  });
}

void decode_bmsk(Decoder& d) {
  const bool clamps = d.choose({"wrap", "clamp"}) == 1;
  d.require(d.take("b32"));
  d.compute(32, {32, 32}, [=](Operands in) {
    const Value ones = lowest_ones(32, clamped_or_wrapped(in[1], clamps));
    return shift_left(ones, clamped_or_wrapped(in[0], clamps));
  });
}

void decode_szext(Decoder& d) {
  const bool clamps = d.choose({"wrap", "clamp"}) == 1, is_signed = d.choose({"u32", "s32"}) == 1;
  d.compute(32, {32, 32}, [=](Operands in) {
    return lowest_field(in[0], clamped_or_wrapped(in[1], clamps), is_signed);
  });
}

}  // namespace

void add_bits(InstructionSet& set) {
  set.insert({{"and", decode_logic<(operator&)>},
              {"or", decode_logic<(operator|)>},
              {"xor", decode_logic<(operator^)>},
              {"not", decode_not},
              {"cnot", decode_cnot},
              {"lop3", decode_lop3},
              {"shl", decode_shift<true>},
              {"shr", decode_shift<false>},
              {"shf", decode_shf},
              {"prmt", decode_prmt},
              {"popc", decode_count<population_count>},
              {"clz", decode_count<leading_zeros>},
              {"brev", decode_brev},
              {"bfind", decode_bfind},
              {"bfe", decode_bfe},
              {"bfi", decode_bfi},
              {"bmsk", decode_bmsk},
              {"szext", decode_szext}});
}

}  // namespace assay::symbolic
