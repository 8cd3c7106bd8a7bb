// NeoScrypt as a chain of kernels: FastKDF, the two mixes, FastKDF. Variants differ in the mixes.
#pragma once

#include "../common/headers.cuh"
#include "../common/scratch.cuh"
#include "../fastkdf/fastkdf.cuh"
#include "../romix/phases.cuh"

namespace kernels::neoscrypt {

constexpr int kRounds = 20;
constexpr int kR = 2;
constexpr uint32_t kN = 128;
constexpr int kKeyWords = fastkdf::kRingWords;
constexpr size_t kScratchpadWords = kN * kKeyWords;

// The buffers of one piece of a batch.
struct Work {
  size_t count;
  uint32_t* keys;
  uint32_t* chacha;
  uint32_t* salsa;
  uint32_t* scratchpads;

  __host__ __device__ romix::Batch chacha_batch() const { return {chacha, keys, count, kN}; }
  __host__ __device__ romix::Batch salsa_batch() const { return {salsa, keys, count, kN}; }
  __host__ __device__ romix::OneAllocation scratchpad(int which) const {
    return {reinterpret_cast<uint4*>(scratchpads + which * count * kScratchpadWords)};
  }
};

template <class Kdf, class Headers>
__global__ void first_kdf(Work work, Headers headers, size_t first) {
  const size_t i = thread_index();
  if (i >= work.count) return;
  const Header header = headers(first + i);
  const auto header_word = [&](int word) { return header[word % Header::kSize]; };
  Kdf kdf;
  kdf.derive(header_word, header_word);
#pragma unroll 1
  for (int word = 0; word < kKeyWords; word += 4) {
    store_words(work.keys + i * kKeyWords + word, kdf.template output<4>(4 * word));
  }
}

template <class Kdf, class Digests, class Headers>
__global__ void last_kdf(Digests digests, Work work, Headers headers, size_t first) {
  const size_t i = thread_index();
  if (i >= work.count) return;
  const Header header = headers(first + i);
  const uint32_t* chacha = work.chacha + i * kKeyWords;
  const uint32_t* salsa = work.salsa + i * kKeyWords;
  Kdf kdf;
  kdf.derive([&](int word) { return header[word % Header::kSize]; },
             [&](int word) { return chacha[word] ^ salsa[word]; });
  digests(first + i, kdf.template output<Digest::kSize>(0));
}

// A design has a `Kdf`, `kScratchpads` for each hash, and `mix(work)`, which queues both mixes so
// that the default stream waits for them.
template <class Design, class Digests, class Headers>
void hash_headers(Scratch& scratch, Digests digests, Headers headers, size_t count) {
  using Kdf = typename Design::Kdf;
  constexpr size_t kHashWords = 3 * kKeyWords + Design::kScratchpads * kScratchpadWords;
  const size_t piece = scratch.reserve_some(count, kHashWords * sizeof(uint32_t));
  const auto buffer = [&](int index) { return scratch.as<uint32_t>() + index * piece * kKeyWords; };
  in_pieces(count, piece, [&](size_t first, size_t hashes) {
    const Work work{hashes, buffer(0), buffer(1), buffer(2), buffer(3)};
    const dim3 grid = grid_for(hashes, Kdf::kThreads);
    first_kdf<Kdf><<<grid, Kdf::kThreads>>>(work, headers, first);
    Design::mix(work);
    last_kdf<Kdf><<<grid, Kdf::kThreads>>>(digests, work, headers, first);
    check_launch();
  });
}

}  // namespace kernels::neoscrypt
