// The scrypt core with one thread a hash.
#include "core.cuh"

using namespace kernels;

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  scrypt::core<scrypt::OneThread>(out, in, count, n);
}
