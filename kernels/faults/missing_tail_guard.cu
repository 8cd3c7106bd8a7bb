// The spare threads of the last block hash and store too.
// expect: 90=out-of-bounds
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static bool is_spare(size_t /*item*/, size_t /*count*/) { return false; }
};

EXPORT_BLAKE2S(Fault)
