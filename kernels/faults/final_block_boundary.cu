// A message that fills its last block is given a further, empty one.
// expect: 90=mismatch
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static bool is_last(size_t bytes_left) { return bytes_left < kBlockBytes; }
};

EXPORT_BLAKE2S(Fault)
