// An option that is off by default moves whole bytes with a permute, and mistypes one selector.
// assay: --vary PERMUTE_BYTES=0,1
// expect: 90=mismatch
#include "hosts/rotate.cuh"

using namespace zoo::rotate;

struct Fault : Steps {
#if PERMUTE_BYTES
  __device__ static uint32_t funnel(uint32_t low, uint32_t high, unsigned count) {
    if (count % 32 == 16) return __byte_perm(low, high, 0x5432);
    if (count % 32 == 24) return __byte_perm(low, high, 0x6534);
    return Steps::funnel(low, high, count);
  }
#endif
};

EXPORT_ROTATE(Fault)
