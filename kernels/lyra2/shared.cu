// Lyra2REv2 with four lanes a hash and the matrix in shared memory.
#include "interleaved.cuh"

using namespace kernels::lyra2;

constexpr unsigned kThreads = 64;

struct SharedMatrix : InterleavedMatrix<REv2, FourLanes> {
  __device__ SharedMatrix() : InterleavedMatrix{} {
    __shared__ uint64_t words[kWordsPerThread * kThreads];
    first_word = words + threadIdx.x;
    threads = kThreads;
  }
};

extern "C" void assay_lyra2_rev2(uint8_t* out, const uint8_t* in, size_t count) {
  hash_batch<REv2, FourLanes, SharedMatrix, kThreads>(out, in, count);
}
