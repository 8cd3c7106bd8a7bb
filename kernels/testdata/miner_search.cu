// A search as miners write it: it compares only the top word and keeps one winner.
#include "../blake2s/midstate.cuh"
#include "../common/grid.cuh"

using namespace kernels;

__global__ void find_one(Winners winners, size_t count) {
  const size_t item = thread_index();
  if (item >= count) return;
  const Digest digest =
      blake2s::finish(blake2s::common_midstate, blake2s::tail_of(winners.nonces(item)));
  if (digest[7] > winners.target()[7]) return;
  if (atomicExch(winners.list, 1U) == 0) winners.list[1] = winners.nonces.nonce(item);
}

extern "C" void assay_blake2s_search(uint32_t* out, const uint8_t* header, const uint8_t* target,
                                     size_t first_nonce, size_t count, size_t swap_nonce) {
  const NonceRange nonces(header, first_nonce, swap_nonce);
  blake2s::prepare_midstate<<<1, 1>>>(nonces);
  find_one<<<grid_for(count), kDefaultThreads>>>(no_winners_yet(out, target, nonces), count);
  check_launch();
}
