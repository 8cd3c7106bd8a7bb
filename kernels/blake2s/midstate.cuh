// What the searches share: the midstate is computed once, by a launch of its own.
#pragma once

#include "header.cuh"

namespace kernels::blake2s {

static __device__ State common_midstate;

static __global__ void prepare_midstate(NonceRange nonces) {
  common_midstate = midstate(nonces(0));
}

__device__ inline void try_nonce(const Winners& winners, size_t item) {
  winners(item, finish(common_midstate, tail_of(winners.nonces(item))));
}

}  // namespace kernels::blake2s
