// Hashes 8,192 apart share a scratchpad, as if no GPU could run them at the same time.
// expect: 90=race
#include "hosts/scrypt.cuh"

using namespace zoo::scrypt;

struct Fault : Steps {
  __device__ static size_t pad_offset(size_t item, uint32_t n) {
    return Steps::pad_offset(item % 8192, n);
  }
};

EXPORT_SCRYPT(Fault)
