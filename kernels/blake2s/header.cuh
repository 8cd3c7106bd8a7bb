// BLAKE2s of an 80-byte header. The nonce is in the second block, so all nonces share the state
// after the first: the midstate.
#pragma once

#include "../common/headers.cuh"
#include "compress.cuh"

namespace kernels::blake2s {

using Tail = Words<4>;

__device__ inline Tail tail_of(const Header& header) { return header.slice<4>(Block::kSize); }

template <class Arithmetic = PlainArithmetic>
__device__ State midstate(const Header& header) {
  return compress<Arithmetic>(initial_state(), header.slice<16>(0), kBlockBytes, false);
}

template <class Arithmetic = PlainArithmetic>
__device__ Digest finish(const State& midstate, const Tail& tail) {
  return compress<Arithmetic>(midstate, join(tail, Words<12>{}), sizeof(Header), true);
}

}  // namespace kernels::blake2s
