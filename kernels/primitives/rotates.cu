// Rotates. A compiler treats a constant count quite differently from one known only at run time.
// assay: --vary CONSTANT_COUNTS=0,1
#include "../common/bits.cuh"
#include "map.cuh"

#ifndef CONSTANT_COUNTS
#define CONSTANT_COUNTS 0
#endif

using namespace kernels;
using primitives::map;

constexpr unsigned kConstantCounts = CONSTANT_COUNTS ? 65 : 0;

template <class Word, bool Left>
struct Rotate {
  using Operands = Words<2, Word>;

  __device__ static Word by(Word x, unsigned count) {
    return Left ? rotate_left(x, count) : rotate_right(x, count);
  }

  __device__ static Word apply(const Operands& operands) {
    const auto count = static_cast<unsigned>(operands[1]);
    Word rotated = by(operands[0], count);
#pragma unroll
    for (unsigned constant = 0; constant != kConstantCounts; ++constant) {
      if (count == constant) rotated = by(operands[0], constant);
    }
    return rotated;
  }
};

EXPORT_PRIMITIVE(rotl32, map<Rotate<uint32_t, true>>)
EXPORT_PRIMITIVE(rotr32, map<Rotate<uint32_t, false>>)
EXPORT_PRIMITIVE(rotl64, map<Rotate<uint64_t, true>>)
EXPORT_PRIMITIVE(rotr64, map<Rotate<uint64_t, false>>)
