// Litecoin's proof of work, for a batch of headers and as a nonce search: PBKDF2 on the GPU
// before and after the core.
#include "../common/headers.cuh"
#include "core.cuh"
#include "sha256.cuh"

using namespace kernels;

// Block `number` of PBKDF2-HMAC-SHA256 with one iteration. Salt and result are little-endian words.
template <int N>
__device__ Digest pbkdf2_block(const sha256::Hmac& hmac, const Words<N>& salt, uint32_t number) {
  return swap_bytes(hmac(join(swap_bytes(salt), Words<1>{number})));
}

template <class Headers>
__global__ void expand(uint32_t* blocks, Headers headers, size_t first, size_t count) {
  const size_t i = thread_index();
  if (i >= count) return;
  const Header header = headers(first + i);
  const sha256::Hmac hmac(swap_bytes(header));
#pragma unroll 1
  for (uint32_t part = 0; part < scrypt::kItemWords / Digest::kSize; ++part) {
    store_words(blocks + i * scrypt::kItemWords + part * Digest::kSize,
                pbkdf2_block(hmac, header, part + 1));
  }
}

template <class Digests, class Headers>
__global__ void condense(Digests digests, const uint32_t* blocks, Headers headers, size_t first,
                         size_t count) {
  const size_t i = thread_index();
  if (i >= count) return;
  const sha256::Hmac hmac(swap_bytes(headers(first + i)));
  const auto mixed = load_words<scrypt::kItemWords>(blocks + i * scrypt::kItemWords);
  digests(first + i, pbkdf2_block(hmac, mixed, 1));
}

static Scratch scratch;

template <class Digests, class Headers>
void hash_headers(Digests digests, Headers headers, size_t count, size_t n) {
  using Team = scrypt::OneThread;
  const size_t piece =
      scratch.reserve_some(count, scrypt::kItemBytes + romix::scratchpad_bytes_per_hash<Team>(n));
  auto* blocks = scratch.as<uint32_t>();
  const romix::OneAllocation pads{scratch.as<uint4>() + piece * Team::kEntryPieces};
  in_pieces(count, piece, [&](size_t first, size_t hashes) {
    expand<<<grid_for(hashes), kDefaultThreads>>>(blocks, headers, first, hashes);
    romix::queue<Team>({blocks, blocks, hashes, static_cast<uint32_t>(n)}, pads);
    condense<<<grid_for(hashes), kDefaultThreads>>>(digests, blocks, headers, first, hashes);
    check_launch();
  });
}

extern "C" void assay_scrypt_pow(uint8_t* out, const uint8_t* in, size_t count, size_t n) {
  hash_headers(DigestArray{out}, HeaderArray{in}, count, n);
}

extern "C" void assay_scrypt_pow_search(uint32_t* out, const uint8_t* header, const uint8_t* target,
                                        size_t first_nonce, size_t count, size_t swap_nonce,
                                        size_t n) {
  const NonceRange nonces(header, first_nonce, swap_nonce);
  hash_headers(no_winners_yet(out, target, nonces), nonces, count, n);
}
