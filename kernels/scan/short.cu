// The sample's short scan: one launch, in which a block takes a tile of whole arrays.
// assay: --only length=pow2:4..1024
#include "sample.cuh"

extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch,
                                     size_t length) {
  kernels::scan::sample::scan_short(out, in, batch, length);
}
