#pragma once

#include "harness/emulator/decoder.h"

namespace assay::emulator {

__extension__ using u128 = unsigned __int128;
__extension__ using s128 = __int128;

// Calls f with a zero of the unsigned type that has so many bits: 16, 32 or 64.
template <class F>
auto with_width(Decoder& decoder, unsigned bits, F f) {
  if (bits == 32) return f(u32{});
  if (bits == 64) return f(u64{});
  if (bits != 16) decoder.refuse();
  return f(u16{});
}

// The same for an integer type, signed or not.
template <class F>
auto with_integer(Decoder& decoder, ptx::Type type, F f) {
  return with_width(decoder, bits_of(type), [&]<class T>(T zero) {
    return type.is_signed() ? f(std::make_signed_t<T>{}) : f(zero);
  });
}

// Hashes spend their time on 32 and 64 bits.
template <class T, auto F>
Computation vectorised_if_long() {
  if constexpr (sizeof(T) >= 4) {
    return vectorised<F>();
  } else {
    return lanewise<F>();
  }
}

template <class T>
using Wider = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 2, s32, std::conditional_t<sizeof(T) == 4, s64, s128>>,
    std::conditional_t<sizeof(T) == 2, u32, std::conditional_t<sizeof(T) == 4, u64, u128>>>;

constexpr s64 sign_extend(u64 bits, unsigned width) {
  return static_cast<s64>(bits << (64 - width)) >> (64 - width);
}

// The low or the high half of a product.
Computation multiplication(Decoder& decoder, ptx::Type type, bool high);

}  // namespace assay::emulator
