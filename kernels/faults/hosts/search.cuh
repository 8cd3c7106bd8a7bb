// A correct BLAKE2s nonce search. A fault derives from Steps and replaces one of them.
#pragma once

#include "../../blake2s/header.cuh"
#include "../../common/grid.cuh"

using namespace kernels;

namespace zoo::search {

template <class S>
__global__ void try_nonces(Winners winners, size_t count) {
  const size_t item = thread_index();
  if (item >= count) return;
  const Header header = winners.nonces(item);
  const Digest digest = blake2s::finish(blake2s::midstate(header), blake2s::tail_of(header));
  if (is_at_most(digest, winners.target())) {
    winners.list[size_t{1} + S::claim_slot(winners.list)] = winners.nonces.nonce(item);
  }
}

struct Steps {
  __device__ static uint32_t claim_slot(uint32_t* winners) { return atomicAdd(winners, 1U); }
};

template <class S>
void run(uint32_t* out, const uint8_t* target, const NonceRange& nonces, size_t count) {
  try_nonces<S><<<grid_for(count), kDefaultThreads>>>(no_winners_yet(out, target, nonces), count);
  check_launch();
}

}  // namespace zoo::search

#define EXPORT_SEARCH(Steps)                                                                    \
  extern "C" void assay_blake2s_search(uint32_t* out, const uint8_t* header,                    \
                                       const uint8_t* target, size_t first_nonce, size_t count, \
                                       size_t swap_nonce) {                                     \
    zoo::search::run<Steps>(out, target, NonceRange(header, first_nonce, swap_nonce), count);   \
  }
