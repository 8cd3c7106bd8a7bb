// Where a proof of work gets its 80-byte headers and leaves its digests. The same kernels hash a
// batch (HeaderArray to DigestArray) and search for nonces (NonceRange to Winners).
#pragma once

#include "bits.cuh"
#include "errors.cuh"
#include "memory.cuh"

namespace kernels {

using Header = Words<20>;
using Digest = Words<8>;

constexpr int kNonceWord = 19;

struct HeaderArray {
  const uint8_t* headers;

  __device__ Header operator()(size_t item) const {
    return load_words<Header::kSize>(headers + item * sizeof(Header), ReadOnlyReads{});
  }
};

struct DigestArray {
  uint8_t* digests;

  __device__ void operator()(size_t item, const Digest& digest) const {
    store_words(digests + item * sizeof(Digest), digest);
  }
};

struct NonceRange {
  NonceRange(const uint8_t* header, size_t first_nonce, size_t swap_nonce)
      : header_(header), first_(static_cast<uint32_t>(first_nonce)), swap_(swap_nonce != 0) {}

  __host__ __device__ uint32_t nonce(size_t item) const {
    return first_ + static_cast<uint32_t>(item);
  }

  // The nonce as the header holds it.
  __device__ uint32_t header_word(uint32_t nonce) const {
    return swap_ ? swap_bytes(nonce) : nonce;
  }

  __device__ Header operator()(size_t item) const {
    Header header = HeaderArray{header_}(0);
    header[kNonceWord] = header_word(nonce(item));
    return header;
  }

 private:
  const uint8_t* header_;
  uint32_t first_;
  bool swap_;
};

// Compares two little-endian 256-bit integers.
__device__ inline bool is_at_most(const Digest& digest, const Digest& target) {
  bool at_most = true;
#pragma unroll
  for (int i = 0; i < Digest::kSize; ++i) {
    if (digest[i] != target[i]) at_most = digest[i] < target[i];
  }
  return at_most;
}

// `list` is a count followed by that many nonces.
struct Winners {
  uint32_t* list;
  const uint8_t* target_bytes;
  NonceRange nonces;

  __device__ Digest target() const { return load_words<8>(target_bytes, ReadOnlyReads{}); }

  __device__ void operator()(size_t item, const Digest& digest) const {
    if (is_at_most(digest, target())) list[size_t{1} + atomicAdd(list, 1U)] = nonces.nonce(item);
  }
};

inline Winners no_winners_yet(uint32_t* list, const uint8_t* target, const NonceRange& nonces) {
  check(cudaMemsetAsync(list, 0, sizeof *list), "clearing the count of winners");
  return {list, target, nonces};
}

}  // namespace kernels
