// Reads the scratchpad through the read-only cache.
#include "core.cuh"

using namespace kernels;

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  scrypt::core<scrypt::OneThread, 1, ReadOnlyReads>(out, in, count, n);
}
