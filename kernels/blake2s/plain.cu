// BLAKE2s of messages of any length, one thread a message.
#include "../common/grid.cuh"
#include "hash.cuh"

using namespace kernels;

__global__ void hash_messages(uint8_t* out, const uint8_t* in, size_t count, size_t length) {
  const size_t item = thread_index();
  if (item >= count) return;
  store_words(out + item * blake2s::kDigestBytes, blake2s::hash({in + item * length, length}));
}

extern "C" void assay_blake2s(uint8_t* out, const uint8_t* in, size_t count, size_t length) {
  hash_messages<<<grid_for(count), kDefaultThreads>>>(out, in, count, length);
  check_launch();
}
