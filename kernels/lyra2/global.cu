// Lyra2REv2 with one thread a hash and word-interleaved matrices in global memory.
#include "../common/scratch.cuh"
#include "interleaved.cuh"

using namespace kernels;
using Layout = lyra2::OneThread;
using Matrix = lyra2::InterleavedMatrix<lyra2::REv2, Layout>;

// The matrix is read plainly: the read-only cache may not hold what the same launch writes.
__global__ void hash_in_global(uint8_t* out, const uint8_t* in, unsigned count, uint64_t* words) {
  if (thread_index() >= count) return;
  Matrix matrix{words + thread_index(), count};
  lyra2::hash_item<lyra2::REv2, Layout>(out, in, count, matrix);
}

extern "C" void assay_lyra2_rev2(uint8_t* out, const uint8_t* in, size_t count) {
  static Scratch scratch;
  const size_t piece = scratch.reserve_some(count, Matrix::kWordsPerThread * sizeof(uint64_t));
  in_pieces(count, piece, [&](size_t first, size_t hashes) {
    const size_t offset = first * lyra2::kItemBytes;
    hash_in_global<<<grid_for(hashes), kDefaultThreads>>>(out + offset, in + offset, hashes,
                                                          scratch.as<uint64_t>());
    check_launch();
  });
}
