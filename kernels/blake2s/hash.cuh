// BLAKE2s of a message of any length, at any address.
#pragma once

#include "../common/memory.cuh"
#include "compress.cuh"

namespace kernels::blake2s {

struct Bytes {
  const uint8_t* data = nullptr;
  size_t length = 0;
};

// A key counts as a whole first block.
__device__ inline State hash(Bytes message, Bytes key = {}, unsigned out_length = kDigestBytes) {
  const size_t start = key.length > 0 ? kBlockBytes : 0;
  const size_t total = start + message.length;
  State h = initial_state(key.length, out_length);
  size_t done = 0;
  do {
    const Bytes rest = done < start ? key : Bytes{message.data + (done - start), total - done};
    done = min(done + kBlockBytes, total);
    h = compress(h, load_padded<16>(rest.data, rest.length), done, done == total);
  } while (done < total);
  return h;
}

}  // namespace kernels::blake2s
