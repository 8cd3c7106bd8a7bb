// Lane-by-lane operations on vectors.
#include "../common/words.cuh"
#include "map.cuh"

using namespace kernels;
using primitives::map;

template <int N, class Word>
struct Pair {
  Words<N, Word> a;
  Words<N, Word> b;
};

template <int N, class Word>
struct Xor {
  using Operands = Pair<N, Word>;
  __device__ static Words<N, Word> apply(const Operands& x) { return x.a ^ x.b; }
};

template <int N, class Word>
struct Add {
  using Operands = Pair<N, Word>;
  __device__ static Words<N, Word> apply(const Operands& x) { return x.a + x.b; }
};

struct Join {
  using Operands = Pair<8, uint32_t>;
  __device__ static Words<16> apply(const Operands& x) { return join(x.a, x.b); }
};

EXPORT_PRIMITIVE(xor_u8x4, map<Xor<4, uint8_t>>)
EXPORT_PRIMITIVE(xor_u32x4, map<Xor<4, uint32_t>>)
EXPORT_PRIMITIVE(xor_u32x8, map<Xor<8, uint32_t>>)
EXPORT_PRIMITIVE(xor_u32x16, map<Xor<16, uint32_t>>)
EXPORT_PRIMITIVE(xor_u64x2, map<Xor<2, uint64_t>>)
EXPORT_PRIMITIVE(xor_u64x4, map<Xor<4, uint64_t>>)
EXPORT_PRIMITIVE(add_u8x4, map<Add<4, uint8_t>>)
EXPORT_PRIMITIVE(add_u32x4, map<Add<4, uint32_t>>)
EXPORT_PRIMITIVE(add_u32x8, map<Add<8, uint32_t>>)
EXPORT_PRIMITIVE(add_u32x16, map<Add<16, uint32_t>>)
EXPORT_PRIMITIVE(add_u64x2, map<Add<2, uint64_t>>)
EXPORT_PRIMITIVE(add_u64x4, map<Add<4, uint64_t>>)
EXPORT_PRIMITIVE(join, map<Join>)
