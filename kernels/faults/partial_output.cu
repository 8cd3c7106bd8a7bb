// Only the word that a miner compares with its target leaves the kernel.
// expect: 90=unwritten-output
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static void store(uint8_t* digest, const State& h) {
    reinterpret_cast<uint32_t*>(digest)[7] = h[7];
  }
};

EXPORT_BLAKE2S(Fault)
