#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "harness/emulator/decoder.h"

// For instructions with too many modifiers to have a kernel for each: a small struct of settings
// travels as the op's mode.
namespace assay::emulator {

template <class Settings>
u32 to_mode(const Settings& settings) {
  static_assert(sizeof(Settings) <= sizeof(u32) && std::is_trivially_copyable_v<Settings>);
  u32 mode = 0;
  std::memcpy(&mode, &settings, sizeof(settings));
  return mode;
}

template <class Settings>
Settings from_mode(u32 mode) {
  Settings settings;
  std::memcpy(static_cast<void*>(&settings), &mode, sizeof(settings));
  return settings;
}

template <auto F, class Settings, class Out, class In>
Out with_settings(In a, In b, In c, Mode mode) {
  return static_cast<Out>(F(a, b, c, from_mode<Settings>(mode.value)));
}

// out = F(a, b, c, settings). The inputs are all 64 bits wide or all narrower, and those left out
// are 0. F must ignore the bits above a narrow input's width.
template <auto F, class Settings>
void compute_with(Decoder& d, const Settings& settings, Reg out, Inputs in) {
  const bool wide = in[0].wide();
  while (in.size() < 3) in.push_back(d.constant(0, wide ? 64 : 32));
  const auto giving = [&]<class Out>(Out) {
    return wide ? lanewise<with_settings<F, Settings, Out, u64>>()
                : lanewise<with_settings<F, Settings, Out, u32>>();
  };
  if constexpr (std::is_same_v<decltype(F(0, 0, 0, settings)), bool>) {
    d.compute(giving(bool{}), out, in, {}, to_mode(settings));
  } else {
    d.compute(out.wide() ? giving(u64{}) : giving(u32{}), out, in, {}, to_mode(settings));
  }
}

inline void expect_operands(const Decoder& d, std::size_t count) {
  if (d.operand_count() != count) d.refuse("it has the wrong number of operands");
}

// The operands after the first, of which there must be `count`.
inline Inputs sources(Decoder& d, std::size_t count, unsigned bits) {
  expect_operands(d, count + 1);
  Inputs in;
  for (std::size_t i = 1; i <= count; ++i) in.push_back(d.source(i, bits));
  return in;
}

}  // namespace assay::emulator
