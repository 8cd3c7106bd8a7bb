// A nonce search that spends one compression on each nonce.
#include "../common/grid.cuh"
#include "midstate.cuh"

using namespace kernels;

__global__ void try_nonces(Winners winners, size_t count) {
  if (thread_index() < count) blake2s::try_nonce(winners, thread_index());
}

extern "C" void assay_blake2s_search(uint32_t* out, const uint8_t* header, const uint8_t* target,
                                     size_t first_nonce, size_t count, size_t swap_nonce) {
  const NonceRange nonces(header, first_nonce, swap_nonce);
  blake2s::prepare_midstate<<<1, 1>>>(nonces);
  try_nonces<<<grid_for(count), kDefaultThreads>>>(no_winners_yet(out, target, nonces), count);
  check_launch();
}
