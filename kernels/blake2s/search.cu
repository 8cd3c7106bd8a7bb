// A nonce search that computes the midstate once, then spends one compression on each nonce.
#include "../common/grid.cuh"
#include "header.cuh"

using namespace kernels;

__device__ blake2s::State common_midstate;

__global__ void prepare_midstate(NonceRange nonces) {
  common_midstate = blake2s::midstate(nonces(0));
}

__global__ void try_nonces(Winners winners, size_t count) {
  const size_t item = thread_index();
  if (item >= count) return;
  winners(item, blake2s::finish(common_midstate, blake2s::tail_of(winners.nonces(item))));
}

extern "C" void assay_blake2s_search(uint32_t* out, const uint8_t* header, const uint8_t* target,
                                     size_t first_nonce, size_t count, size_t swap_nonce) {
  const NonceRange nonces(header, first_nonce, swap_nonce);
  prepare_midstate<<<1, 1>>>(nonces);
  try_nonces<<<grid_for(count), kDefaultThreads>>>(no_winners_yet(out, target, nonces), count);
  check_launch();
}
