// An array of bytes is used as words. It works as long as the optimiser keeps it in registers.
// expect: 90=misaligned
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static uint32_t load_tail(const uint8_t* bytes, unsigned count) {
    struct {
      uint8_t count;
      uint8_t bytes[4];
    } tail = {static_cast<uint8_t>(count), {}};
    for (unsigned i = 0; i < 3; ++i) tail.bytes[i] = i < tail.count ? bytes[i] : 0;
    return *reinterpret_cast<const uint32_t*>(tail.bytes);
  }
};

EXPORT_BLAKE2S(Fault)
