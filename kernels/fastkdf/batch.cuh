// FastKDF of a batch, one thread an item.
#pragma once

#include "../common/grid.cuh"
#include "../common/memory.cuh"
#include "fastkdf.cuh"

namespace kernels::fastkdf {

struct Strings {
  const uint8_t* bytes;
  size_t length;

  // Word `index` of a ring that repeats the item's string.
  __device__ uint32_t ring_word(size_t item, int index) const {
    const unsigned period = min(length, size_t{kRingBytes});
    uint32_t word = 0;
    for (int i = 0; i < 4; ++i) {
      word |= uint32_t{load_read_only(bytes + item * length + (4 * index + i) % period)} << (8 * i);
    }
    return word;
  }
};

template <class Ring>
__global__ void derive_keys(uint8_t* out, Strings passwords, Strings salts, size_t count,
                            unsigned out_length) {
  const size_t item = thread_index();
  if (item >= count) return;
  FastKdf<Ring> kdf;
  kdf.derive([&](int i) { return passwords.ring_word(item, i); },
             [&](int i) { return salts.ring_word(item, i); });
#pragma unroll 1
  for (unsigned done = 0; done < out_length; done += 4) {
    store_bytes(out + item * out_length + done, kdf.template output<1>(done),
                min(out_length - done, 4U));
  }
}

template <class Ring>
void derive_batch(uint8_t* out, Strings passwords, Strings salts, size_t count, size_t out_length) {
  derive_keys<Ring><<<grid_for(count, Ring::kThreads), Ring::kThreads>>>(out, passwords, salts,
                                                                         count, out_length);
  check_launch();
}

}  // namespace kernels::fastkdf
