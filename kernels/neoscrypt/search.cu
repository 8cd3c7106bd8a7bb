// A nonce search with one thread a hash and FastKDF by words.
#include "../fastkdf/word_ring.cuh"
#include "one_thread.cuh"

using namespace kernels;

extern "C" void assay_neoscrypt_search(uint32_t* out, const uint8_t* header, const uint8_t* target,
                                       size_t first_nonce, size_t count, size_t swap_nonce) {
  static Scratch scratch;
  using Design = neoscrypt::OneThread<fastkdf::WordRing>;
  const NonceRange nonces(header, first_nonce, swap_nonce);
  neoscrypt::hash_headers<Design>(scratch, no_winners_yet(out, target, nonces), nonces, count);
}
