// A scratchpad's offset is formed in 32 bits, so those that lie 4 GiB apart coincide.
// assay: --only n=1024
// expect: 90=race
#include "hosts/scrypt.cuh"

using namespace zoo::scrypt;

struct Fault : Steps {
  __device__ static uint32_t pad_offset(uint32_t item, uint32_t n) { return item * n * 128; }
};

EXPORT_SCRYPT(Fault)
