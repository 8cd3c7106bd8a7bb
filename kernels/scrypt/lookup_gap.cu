// Stores every second entry and recomputes the others.
#include "core.cuh"

using namespace kernels;

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  constexpr unsigned kGap = 2;
  scrypt::core<scrypt::OneThread, kGap>(out, in, count, n);
}
