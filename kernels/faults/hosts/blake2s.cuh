// A correct BLAKE2s, one thread a message. A fault derives from Steps and replaces one of them.
#pragma once

#include "../../blake2s/compress.cuh"
#include "../../common/grid.cuh"
#include "../../common/memory.cuh"

using namespace kernels;

namespace zoo::blake {

using blake2s::kBlockBytes;
using blake2s::State;

__constant__ size_t message_length;

__device__ inline uint32_t load_bytes(const uint8_t* bytes, unsigned count) {
  uint32_t word = 0;
  for (unsigned i = 0; i < count; ++i) word |= uint32_t{bytes[i]} << (8 * i);
  return word;
}

template <class S>
__device__ blake2s::Block load_block(const uint8_t* bytes, unsigned count) {
  blake2s::Block block{};
  const bool by_words = S::can_load_words(bytes);
#pragma unroll 1
  for (unsigned i = 0; i < count / 4; ++i) {
    block[i] =
        by_words ? reinterpret_cast<const uint32_t*>(bytes)[i] : load_bytes(bytes + 4 * i, 4);
  }
  if (count % 4 != 0) block[count / 4] = S::load_tail(bytes + count / 4 * 4, count % 4);
  return block;
}

template <class S>
__global__ void hash_messages(uint8_t* out, const uint8_t* in, size_t count) {
  const size_t item = thread_index();
  if (S::is_spare(item, count)) return;
  const uint8_t* message = in + item * message_length;
  State h = blake2s::iv();
  h[0] ^= S::parameters();
  size_t done = 0;
  for (bool last = false; !last;) {
    last = S::is_last(message_length - done);
    const unsigned bytes = last ? message_length - done : kBlockBytes;
    const blake2s::Block block = load_block<S>(message + done, bytes);
    done += bytes;
    h = blake2s::compress(h, block, S::counter(done), last);
  }
  S::store(out + item * blake2s::kDigestBytes, h);
}

struct Steps {
  __device__ static bool is_spare(size_t item, size_t count) { return item >= count; }
  __device__ static uint32_t parameters() { return 0x01010020; }
  __device__ static bool is_last(size_t bytes_left) { return bytes_left <= kBlockBytes; }
  __device__ static uint64_t counter(size_t done) { return done; }
  __device__ static bool can_load_words(const uint8_t* bytes) {
    return reinterpret_cast<uintptr_t>(bytes) % 4 == 0;
  }
  __device__ static uint32_t load_tail(const uint8_t* bytes, unsigned count) {
    return load_bytes(bytes, count);
  }
  __device__ static void store(uint8_t* digest, const State& h) { store_words(digest, h); }

  static void set_length(size_t length) {
    check(cudaMemcpyToSymbol(message_length, &length, sizeof length), "setting the length");
  }
  static unsigned threads(size_t /*count*/) { return kDefaultThreads; }
  static void check_status() { check_launch(); }
};

template <class S>
void run(uint8_t* out, const uint8_t* in, size_t count, size_t length) {
  S::set_length(length);
  hash_messages<S><<<grid_for(count, S::threads(count)), S::threads(count)>>>(out, in, count);
  S::check_status();
}

}  // namespace zoo::blake

#define EXPORT_BLAKE2S(Steps)                                                                   \
  extern "C" void assay_blake2s(uint8_t* out, const uint8_t* in, size_t count, size_t length) { \
    zoo::blake::run<Steps>(out, in, count, length);                                             \
  }
