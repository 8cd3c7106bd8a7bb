// The last bytes are read as a whole word, which may pass the buffer's end, and then masked.
// expect: 90=out-of-bounds
#include "hosts/blake2s.cuh"

using namespace zoo::blake;

struct Fault : Steps {
  __device__ static uint32_t load_tail(const uint8_t* bytes, unsigned count) {
    if (!can_load_words(bytes)) return load_bytes(bytes, count);
    return *reinterpret_cast<const uint32_t*>(bytes) & ~(~0U << (8 * count));
  }
};

EXPORT_BLAKE2S(Fault)
