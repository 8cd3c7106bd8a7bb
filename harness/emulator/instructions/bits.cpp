#include "harness/emulator/instructions/families.h"
#include "harness/emulator/instructions/integer_types.h"

namespace assay::emulator {
namespace bitwise {
namespace {

constexpr TaintRule kMovesFirst{.moved = 0b01};
constexpr TaintRule kMovesBoth{.moved = 0b11};

template <class T>
T shift_left(T a, u32 count) {
  return count < kBitsOf<T> ? static_cast<T>(a << count % kBitsOf<T>) : 0;
}

template <class T>
T shift_right(T a, u32 count) {
  if constexpr (std::is_signed_v<T>) return a >> std::min(count, kBitsOf<T> - 1);
  return count < kBitsOf<T> ? a >> count % kBitsOf<T> : 0;
}

// Every processor can shift a vector by one count, and most counts are known. These take the count
// from the mode, and have its register as an input for the sake of definedness alone.
template <bool Left>
u32 shift_by(u32 a, u32 /*count*/, Mode count) {
  return Left ? a << count.value : a >> count.value;
}

// The count is from 1 to 31.
u32 funnel_right_by(u32 low, u32 high, u32 /*count*/, Mode count) {
  return low >> count.value | high << (32 - count.value);
}

template <bool Left, bool PastHalf>
Halves shift_halves_by(Halves a, u32 /*count*/, Mode count) {
  if (PastHalf) {
    return Left ? Halves{0, a.low << (count.value - 32)} : Halves{a.high >> (count.value - 32), 0};
  }
  return Left ? Halves{a.low << count.value, funnel_right_by(a.low, a.high, 0, {32 - count.value})}
              : Halves{funnel_right_by(a.low, a.high, 0, count), a.high >> count.value};
}

template <bool Left>
u32 funnel(u32 low, u32 high, u32 amount, Mode clamps) {
  const u32 count = amount & 31;
  const u32 shifted =
      Left ? high << count | low >> 1 >> (31 - count) : low >> count | high << 1 << (31 - count);
  const u32 saturated = 0 - (clamps.value & u32{amount >= 32});
  return (shifted & ~saturated) | ((Left ? low : high) & saturated);
}

template <class T>
u32 count_ones(T a) {
  return std::popcount(a);
}
template <class T>
u32 count_leading_zeros(T a) {
  return std::countl_zero(a);
}

template <class T>
T reverse(T a) {
  for (unsigned width = 1; width < kBitsOf<T>; width *= 2) {
    const T lower = static_cast<T>(~T{0}) / ((T{1} << width) + 1);
    a = (a & lower) << width | (a >> width & lower);
  }
  return a;
}

template <class T>
u32 find_highest(T a, Mode as_shift) {
  const auto magnitude = static_cast<std::make_unsigned_t<T>>(a < 0 ? ~a : a);
  if (magnitude == 0) return ~u32{0};
  const u32 zeros = std::countl_zero(magnitude);
  return as_shift.value != 0 ? zeros : kBitsOf<T> - 1 - zeros;
}

// PTX says that a position or length is taken modulo 256. A GPU does so for 32-bit fields alone.
template <class T>
constexpr u32 kFieldOperandMask = sizeof(T) == 8 ? ~u32{0} : 0xff;

template <class T>
T extract(T a, u32 position, u32 length) {
  position &= kFieldOperandMask<T>;
  length = std::min(length & kFieldOperandMask<T>, kBitsOf<T>);
  if (length == 0) return 0;
  const auto field = static_cast<u64>(shift_right(a, position));
  return static_cast<T>(std::is_signed_v<T> ? sign_extend(field, length)
                                            : field & low_bits(length));
}

template <class T>
T insert(T field, T into, u32 position, u32 length) {
  position &= kFieldOperandMask<T>;
  const T mask = shift_left(static_cast<T>(low_bits(length & kFieldOperandMask<T>)), position);
  return (into & ~mask) | (shift_left(field, position) & mask);
}

// How compilers join two words.
Halves insert_high_half(Halves field, Halves into, u32 /*position*/, u32 /*length*/) {
  return {into.low, field.low};
}

u32 clamp_or_wrap(u32 count, Mode clamps) {
  return clamps.value != 0 ? std::min(count, 32U) : count & 31;
}

u32 make_mask(u32 position, u32 width, Mode clamps) {
  return static_cast<u32>(low_bits(clamp_or_wrap(width, clamps))
                          << clamp_or_wrap(position, clamps));
}

template <class T>
T extend(T a, u32 width, Mode clamps) {
  return extract(a, 0, clamp_or_wrap(width, clamps));
}

u32 find_nth_set(u32 mask, u32 base, s32 offset) {
  if (offset == 0) return base < 32 && has_lane(mask, base) ? base : ~u32{0};
  s64 left = std::abs(s64{offset});
  for (u32 position = base; position<32; position += offset> 0 ? 1 : -1) {
    if (has_lane(mask, position) && --left == 0) return position;
  }
  return ~u32{0};
}

[[gnu::always_inline]] inline u32 permute(u32 a, u32 b, u32 selectors) {
  const auto byte = [&](unsigned place) {
    const u32 selector = selectors >> 4 * place;
    const u32 from_b = 0 - (selector >> 2 & 1);
    const u32 chosen = ((a & ~from_b) | (b & from_b)) >> 8 * (selector & 3);
    const u32 wants_sign = 0 - (selector >> 3 & 1);
    return (((chosen & ~wants_sign) | ((0 - (chosen >> 7 & 1)) & wants_sign)) & 0xff) << 8 * place;
  };
  return byte(0) | byte(1) | byte(2) | byte(3);
}

u32 permute_by_pattern(u32 a, u32 b, u32 choice, Mode pattern) {
  static constexpr std::array<std::array<u16, 4>, 6> kSelectors = {{
      {0x3210, 0x4321, 0x5432, 0x6543},  // f4e
      {0x5670, 0x6701, 0x7012, 0x0123},  // b4e
      {0x0000, 0x1111, 0x2222, 0x3333},  // rc8
      {0x3210, 0x3211, 0x3222, 0x3333},  // ecl
      {0x0000, 0x1110, 0x2210, 0x3210},  // ecr
      {0x1010, 0x3232, 0x1010, 0x3232},  // rc16
  }};
  return permute(a, b, kSelectors[pattern.value][choice & 3]);
}

std::optional<u32> literal(const Decoder& d, std::size_t index) {
  const std::optional<u64> value = d.known_value(d.operand(index));
  return value ? std::optional(static_cast<u32>(*value)) : std::nullopt;
}

template <bool Left>
bool decode_shift(Decoder& d) {
  const ptx::Type type = d.take_type();
  const unsigned bits = bits_of(type);
  const std::optional<u32> count = literal(d, 2);
  if (!type.is_integer()) return false;
  if (count && *count > 0 && *count < bits && bits >= 32 && !type.is_signed()) {
    d.compute(bits == 32    ? vectorised<shift_by<Left>>()
              : *count < 32 ? vectorised<shift_halves_by<Left, false>>()
                            : vectorised<shift_halves_by<Left, true>>(),
              kMovesFirst, *count);
  } else if (Left) {
    d.compute(
        with_width(d, bits, []<class T>(T) { return vectorised_if_long<T, shift_left<T>>(); }),
        kMovesFirst);
  } else {
    d.compute(
        with_integer(d, type, []<class T>(T) { return vectorised_if_long<T, shift_right<T>>(); }),
        kMovesFirst);
  }
  return true;
}

void funnel_right(Decoder& d, Reg low, Reg high, u32 count) {
  d.compute(vectorised<funnel_right_by>(), d.destination(0), {low, high, d.source(3, 32)},
            kMovesBoth, count);
}

bool decode_shf(Decoder& d) {
  const auto is_left = d.take_one_of({"r", "l"});
  const auto clamps = d.take_one_of({"wrap", "clamp"});
  if (!is_left || !clamps || !d.take("b32")) return false;
  if (const auto count = literal(d, 3); count && *count > 0 && *count < 32) {
    funnel_right(d, d.source(1, 32), d.source(2, 32), *is_left ? 32 - *count : *count);
  } else {
    d.compute(*is_left ? vectorised<funnel<true>>() : vectorised<funnel<false>>(), kMovesBoth,
              *clamps);
  }
  return true;
}

// Hashes use prmt for rotations by whole bytes, which are quicker as funnel shifts.
bool decode_byte_rotation(Decoder& d, u32 selectors) {
  for (u32 low = 0; low < 2; ++low) {
    for (u32 high = 0; high < 2; ++high) {
      const u32 in_order = (0x3210 + 0x4444 * low) | (0x3210 + 0x4444 * high) << 16;
      for (u32 bytes = 1; bytes < 4; ++bytes) {
        if ((in_order >> 4 * bytes & 0xffff) != (selectors & 0xffff)) continue;
        funnel_right(d, d.source(1 + low, 32), d.source(1 + high, 32), 8 * bytes);
        return true;
      }
    }
  }
  return false;
}

bool decode_prmt(Decoder& d) {
  if (!d.take("b32")) return false;
  if (const auto pattern = d.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    d.compute(lanewise<permute_by_pattern>(), kMovesBoth, *pattern);
  } else if (const auto selectors = literal(d, 3);
             !selectors || !decode_byte_rotation(d, *selectors)) {
    d.compute(vectorised<permute>(), kMovesBoth);
  }
  return true;
}

template <auto On32, auto On64, u8 Moved = 0>
bool decode_by_width(Decoder& d) {
  const auto is_wide = d.take_one_of({"b32", "b64"});
  if (is_wide) d.compute(*is_wide ? lanewise<On64>() : vectorised<On32>(), {.moved = Moved});
  return is_wide.has_value();
}

bool decode_bfi(Decoder& d) {
  if (d.operand_count() != 5 || literal(d, 3) != 32U || literal(d, 4) != 32U || !d.take("b64"))
    return decode_by_width<insert<u32>, insert<u64>, 0b11>(d);
  d.compute(vectorised<insert_high_half>(), kMovesBoth);
  return true;
}

bool decode_bfind(Decoder& d) {
  const auto kernel = []<class T>(T) { return lanewise<find_highest<T>>(); };
  d.compute(with_integer(d, d.take_type(), kernel), {}, d.take("shiftamt"));
  return true;
}

bool decode_bfe(Decoder& d) {
  d.compute(with_integer(d, d.take_type(), []<class T>(T) { return lanewise<extract<T>>(); }),
            kMovesFirst);
  return true;
}

bool decode_bmsk(Decoder& d) {
  const auto clamps = d.take_one_of({"wrap", "clamp"});
  if (!clamps || !d.take("b32")) return false;
  d.compute(lanewise<make_mask>(), {}, *clamps);
  return true;
}

bool decode_szext(Decoder& d) {
  const auto clamps = d.take_one_of({"wrap", "clamp"});
  const auto is_signed = d.take_one_of({"u32", "s32"});
  if (!clamps || !is_signed) return false;
  d.compute(*is_signed ? lanewise<extend<s32>>() : lanewise<extend<u32>>(), kMovesFirst, *clamps);
  return true;
}

bool decode_fns(Decoder& d) {
  d.compute(lanewise<find_nth_set>());
  return d.take("b32");
}

}  // namespace
}  // namespace bitwise

void add_bit_family(InstructionSet& set) {
  using namespace bitwise;
  set.add("shl", decode_shift<true>);
  set.add("shr", decode_shift<false>);
  set.add("shf", decode_shf);
  set.add("prmt", decode_prmt);
  set.add("popc", decode_by_width<count_ones<u32>, count_ones<u64>>);
  set.add("clz", decode_by_width<count_leading_zeros<u32>, count_leading_zeros<u64>>);
  set.add("brev", decode_by_width<reverse<u32>, reverse<u64>, 0b01>);
  set.add("bfi", decode_bfi);
  set.add("bfind", decode_bfind);
  set.add("bfe", decode_bfe);
  set.add("bmsk", decode_bmsk);
  set.add("szext", decode_szext);
  set.add("fns", decode_fns);
}

}  // namespace assay::emulator
