// Keyed BLAKE2s with any digest length, one thread a message.
#include "../common/grid.cuh"
#include "hash.cuh"

using namespace kernels;

__global__ void hash_keyed(uint8_t* out, const uint8_t* in, const uint8_t* key, size_t count,
                           size_t length, size_t key_length, unsigned out_length) {
  const size_t item = thread_index();
  if (item >= count) return;
  const blake2s::State digest = blake2s::hash({in + item * length, length},
                                              {key + item * key_length, key_length}, out_length);
  store_bytes(out + item * out_length, digest, out_length);
}

extern "C" void assay_blake2s_keyed(uint8_t* out, const uint8_t* in, const uint8_t* key,
                                    size_t count, size_t length, size_t key_length,
                                    size_t out_length) {
  hash_keyed<<<grid_for(count), kDefaultThreads>>>(out, in, key, count, length, key_length,
                                                   out_length);
  check_launch();
}
