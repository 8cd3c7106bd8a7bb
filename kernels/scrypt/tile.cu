// One thread a hash, with entries staged through a shared tile for each warp.
// assay: --vary WARPS=1,8
#include "core.cuh"

#ifndef WARPS
#define WARPS 8
#endif

using namespace kernels;

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  scrypt::core<scrypt::Tiled>(out, in, count, n, {WARPS});
}
