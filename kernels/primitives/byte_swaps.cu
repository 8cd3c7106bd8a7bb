// Reverses the bytes of each lane.
#include "../common/bits.cuh"
#include "map.cuh"

using namespace kernels;
using primitives::map;

template <class Value>
struct SwapBytes {
  using Operands = Value;
  __device__ static Value apply(const Value& x) { return swap_bytes(x); }
};

EXPORT_PRIMITIVE(byte_swap_u32, map<SwapBytes<uint32_t>>)
EXPORT_PRIMITIVE(byte_swap_u64, map<SwapBytes<uint64_t>>)
EXPORT_PRIMITIVE(byte_swap_u32x8, map<SwapBytes<Words<8>>>)
EXPORT_PRIMITIVE(byte_swap_u32x16, map<SwapBytes<Words<16>>>)
