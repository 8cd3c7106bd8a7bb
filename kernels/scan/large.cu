// The sample's large scan: scan the tiles, scan their totals, add those to the tiles.
// assay: --only length=pow2:2048..262144
#include "../common/scratch.cuh"
#include "sample.cuh"

using namespace kernels::scan::sample;

extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch,
                                     size_t length) {
  static kernels::Scratch totals;
  totals.reserve(batch * length / kTileWords * sizeof(uint32_t));
  scan_large(out, in, batch, length, totals.as<uint32_t>());
}
