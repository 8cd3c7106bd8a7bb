// NeoScrypt with one thread a hash and FastKDF by bytes.
#include "../fastkdf/byte_ring.cuh"
#include "one_thread.cuh"

using namespace kernels;

extern "C" void assay_neoscrypt(uint8_t* out, const uint8_t* in, size_t count) {
  static Scratch scratch;
  using Design = neoscrypt::OneThread<fastkdf::ByteRing>;
  neoscrypt::hash_headers<Design>(scratch, DigestArray{out}, HeaderArray{in}, count);
}
