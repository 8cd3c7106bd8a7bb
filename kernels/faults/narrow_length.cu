// The count of bytes passes through 16 bits.
// expect: 90=mismatch
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static uint16_t counter(size_t done) { return done; }
};

EXPORT_BLAKE2S(Fault)
