#pragma once

#include <bit>
#include <cstdint>

namespace assay::terms {

// No register of PTX is wider.
constexpr unsigned kMaxWidth = 128;
using Value = unsigned __int128;

constexpr Value ones(unsigned width) {
  return width >= kMaxWidth ? ~Value{0} : (Value{1} << width) - 1;
}
constexpr unsigned bit_length(Value x) {
  const auto high = static_cast<std::uint64_t>(x >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<std::uint64_t>(x));
}
constexpr unsigned trailing_zeros(Value x) { return x == 0 ? kMaxWidth : bit_length(x & -x) - 1; }
constexpr unsigned count_ones(Value x) {
  return std::popcount(static_cast<std::uint64_t>(x)) +
         std::popcount(static_cast<std::uint64_t>(x >> 64));
}

// A bit vector in one Graph. Its operands have lower numbers. Term{} is the 1-bit constant 0.
enum class Term : std::uint32_t {};
constexpr std::uint32_t number_of(Term term) { return static_cast<std::uint32_t>(term); }

enum class Op : std::uint8_t {
  constant,
  input,    // 8 bytes of the input, from byte 8 * `detail` on
  unknown,  // any value; `detail` tells one from another
  extract,  // from bit `detail` up
  concat,   // high, low; `detail` is the width of low
  bit_and,
  bit_or,
  bit_xor,
  add,
  subtract,
  multiply,
  divide,       // by 0: all ones
  remainder,    // by 0: the dividend
  shift_left,   // by the width or more: 0
  shift_right,  // likewise
  equal,
  less,
  select,  // condition, if 1, if 0
  table,   // lower half, upper half; it has 2^`detail` cells, and no value of its own
  read,    // table, index
};

constexpr unsigned operand_count(Op op) {
  return op <= Op::unknown ? 0 : op == Op::extract ? 1 : op == Op::select ? 3 : 2;
}

struct Node {
  Value max = 0;   // no value is greater; a constant's value
  Value mask = 0;  // the bits that can be 1
  Term operands[3] = {};
  std::uint32_t detail = 0;
  std::uint32_t line = 0;  // Graph::set_line's tag when the term was first made
  Op op = Op::constant;
  std::uint8_t width = 1;
};

// The meaning of every operation from `extract` to `select`.
constexpr Value apply(Op op, unsigned width, unsigned detail, Value a, Value b, Value c) {
  switch (op) {
    case Op::extract:
      return a >> detail & ones(width);
    case Op::concat:
      return a << detail | b;
    case Op::bit_and:
      return a & b;
    case Op::bit_or:
      return a | b;
    case Op::bit_xor:
      return a ^ b;
    case Op::add:
      return (a + b) & ones(width);
    case Op::subtract:
      return (a - b) & ones(width);
    case Op::multiply:
      return a * b & ones(width);
    case Op::divide:
      return b == 0 ? ones(width) : a / b;
    case Op::remainder:
      return b == 0 ? a : a % b;
    case Op::shift_left:
      return b >= width ? 0 : a << static_cast<unsigned>(b) & ones(width);
    case Op::shift_right:
      return b >= width ? 0 : a >> static_cast<unsigned>(b);
    case Op::equal:
      return a == b ? 1 : 0;
    case Op::less:
      return a < b ? 1 : 0;
    case Op::select:
      return a != 0 ? b : c;
    default:
      return 0;
  }
}

}  // namespace assay::terms
