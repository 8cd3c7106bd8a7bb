// A winner takes the next slot with no atomic.
// expect: 90=race
#include "hosts/search.cuh"

using namespace zoo::search;

struct Fault : Steps {
  __device__ static uint32_t claim_slot(uint32_t* winners) { return (*winners)++; }
};

EXPORT_SEARCH(Fault)
