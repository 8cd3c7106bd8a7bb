#pragma once

#include "trace.h"
#include "words.h"

// The early draft of Lyra2 that the coins froze, not that of the final PHC paper.
namespace assay::reference {

enum class Lyra2Variant { re, rev2, rev3, z };

struct Lyra2Parameters {
  Lyra2Variant variant = Lyra2Variant::rev2;
  std::uint64_t t = 1;     // at least 1
  std::uint64_t rows = 4;  // at least 4
  std::uint64_t cols = 4;  // at least 1
  std::uint64_t out_length = 32;
};

constexpr Lyra2Parameters coin_parameters(Lyra2Variant variant) {
  if (variant == Lyra2Variant::re) return {variant, 1, 8, 8};
  if (variant == Lyra2Variant::z) return {variant, 8, 8, 8};
  return {variant, 1, 4, 4};
}

// Throws unless Lyra2 accepts these. `input_length` is that of the password and salt together.
void check_lyra2(const Lyra2Parameters& parameters, std::uint64_t input_length);

Bytes lyra2(ByteView password, ByteView salt, const Lyra2Parameters& parameters,
            Trace* trace = nullptr);

}  // namespace assay::reference
