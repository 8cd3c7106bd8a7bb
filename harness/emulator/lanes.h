#pragma once

#include <array>
#include <bit>
#include <cstdint>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "harness/emulator/observer.h"

namespace assay::emulator {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

template <class T>
using PerLane = std::array<T, kLanes>;

// 32 bits of every lane. A 64-bit register is two rows, low then high. A predicate is 0 or 1.
struct alignas(64) Row : PerLane<u32> {};

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }
constexpr bool has_lane(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }
constexpr unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes); }
constexpr u64 low_bits(unsigned count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

// for (const unsigned lane : EachLane(mask)), in ascending order.
class EachLane {
 public:
  explicit constexpr EachLane(LaneMask lanes) : lanes_(lanes) {}
  constexpr EachLane begin() const { return *this; }
  static constexpr EachLane end() { return EachLane(0); }
  constexpr unsigned operator*() const { return first_lane(lanes_); }
  constexpr void operator++() { lanes_ &= lanes_ - 1; }
  constexpr bool operator==(const EachLane&) const = default;

 private:
  LaneMask lanes_;
};

// A table, because a shift by the lane's number does not vectorise on every processor.
inline constexpr Row kLaneBits = [] {
  Row bits{};
  for (unsigned lane = 0; lane < kLanes; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

[[gnu::always_inline]] inline LaneMask lanes_equal_to(const Row& row, u32 value) {
  LaneMask lanes = 0;
#if defined(__SSE2__)
  // Every branch needs this, and compilers do not find these instructions.
  const auto compare = [&](unsigned quarter) {
    return _mm_cmpeq_epi32(_mm_load_si128(reinterpret_cast<const __m128i*>(&row[4 * quarter])),
                           _mm_set1_epi32(static_cast<int>(value)));
  };
  for (unsigned i = 0; i < 8; i += 4) {
    const __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(compare(i), compare(i + 1)),
                                          _mm_packs_epi32(compare(i + 2), compare(i + 3)));
    lanes |= static_cast<LaneMask>(_mm_movemask_epi8(bytes)) << 4 * i;
  }
#else
  for (unsigned i = 0; i < kLanes; ++i) lanes |= row[i] == value ? kLaneBits[i] : 0;
#endif
  return lanes;
}

inline LaneMask true_lanes(const Row& predicate) { return ~lanes_equal_to(predicate, 0); }

enum class VectorUnit : u8 { baseline, avx2, avx512 };

using Eight = u32 __attribute__((vector_size(32), may_alias, aligned(4)));
using Sixteen = u32 __attribute__((vector_size(64), may_alias, aligned(4)));

// An assignment would move 16 bytes at a time, and a wider load of those waits for them to land.
template <VectorUnit Unit = VectorUnit::avx2>
[[gnu::always_inline]] inline void copy_row(Row& to, const void* from) {
  if constexpr (Unit == VectorUnit::avx512) {
#pragma GCC unroll 2
    for (unsigned i = 0; i < 2; ++i)
      reinterpret_cast<Sixteen*>(&to)[i] = static_cast<const Sixteen*>(from)[i];
  } else {
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; ++i)
      reinterpret_cast<Eight*>(&to)[i] = static_cast<const Eight*>(from)[i];
  }
}

template <VectorUnit Unit = VectorUnit::avx2>
[[gnu::always_inline]] inline void copy_lanes(Row& to, const Row& from, LaneMask lanes) {
  if (lanes == kAllLanes) return copy_row<Unit>(to, &from);
  Row result;
  for (unsigned i = 0; i < kLanes; ++i) {
    const u32 chosen = (lanes & kLaneBits[i]) != 0 ? ~u32{0} : 0;
    result[i] = (from[i] & chosen) | (to[i] & ~chosen);
  }
  copy_row<Unit>(to, &result);
}

// Where an undefined value came from; see checkers/origins.h.
using Origin = u64;

// What one lane holds in a register.
struct Value {
  u64 bits = 0;
  u64 undefined = 0;  // the bits that nothing has given a value
  Origin origin = 0;  // means nothing if all are defined
};

}  // namespace assay::emulator
