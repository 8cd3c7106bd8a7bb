// Four lanes a hash, which turn columns into rows by lane exchange.
// assay: --vary GAP=1,3
#include "core.cuh"

#ifndef GAP
#define GAP 1
#endif

using namespace kernels;

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  scrypt::core<scrypt::FourLanes, GAP>(out, in, count, n);
}
