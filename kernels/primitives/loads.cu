// Loads through the read-only cache.
#include "../common/memory.cuh"
#include "map.cuh"

using namespace kernels;
using primitives::map;

template <class Word>
struct Load {
  using Operands = Word;
  __device__ static Word apply(const Word& item) { return load_read_only(&item); }
};

// The item's size leaves every second one aligned to 16 bytes but not to 32.
struct Load256 {
  using Operands = Words<12>;
  __device__ static Words<8> apply(const Operands& item) {
    return load_words<8>(item.word + 4, ReadOnlyReads{});
  }
};

// The item's odd size gives every alignment.
template <class Result, int Bytes>
struct LoadUnaligned {
  using Operands = Words<1 + Bytes, uint8_t>;
  __device__ static Result apply(const Operands& item) {
    return load_unaligned<Result, Bytes>(item.word + 1);
  }
};

EXPORT_PRIMITIVE(load32, map<Load<uint32_t>>)
EXPORT_PRIMITIVE(load64, map<Load<uint64_t>>)
EXPORT_PRIMITIVE(load256, map<Load256>)
EXPORT_PRIMITIVE(load_unaligned32, map<LoadUnaligned<uint32_t, 4>>)
EXPORT_PRIMITIVE(load_unaligned64, map<LoadUnaligned<uint64_t, 8>>)
EXPORT_PRIMITIVE(load_widening, map<LoadUnaligned<uint64_t, 4>>)
