// The bytes of the last, partial word are widened as signed.
// expect: 90=mismatch
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static uint32_t load_tail(const uint8_t* bytes, unsigned count) {
    uint32_t word = 0;
    for (unsigned i = 0; i < count; ++i) word |= uint32_t(int8_t(bytes[i])) << (8 * i);
    return word & ~(~0U << (8 * count));
  }
};

EXPORT_BLAKE2S(Fault)
