// A single pass with decoupled look-back.
#include "look_back.cuh"

extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch,
                                     size_t length) {
  static kernels::Scratch scratch;
  kernels::scan::scan_in_one_pass(scratch, {out, in, batch * length, length});
}
