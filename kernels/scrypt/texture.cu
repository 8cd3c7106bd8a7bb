// Reads the scratchpad as a texture, or plainly below capability 3.0.
// assay: --vary DIMENSIONS=1,2
#include "texture.cuh"

#ifndef DIMENSIONS
#define DIMENSIONS 1
#endif

using namespace kernels;
using namespace kernels::scrypt;

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  const size_t hash_bytes = romix::scratchpad_bytes_per_hash<Tiled>(n);
  if (hash_bytes > kMostTextureBytes) return core<Tiled>(out, in, count, n);

  static Scratch scratch;
  // Scratchpads and rows are powers of two, so the larger holds a whole number of the smaller.
  const size_t unit = max(hash_bytes, kRowBytes);
  const size_t wanted = min(count * hash_bytes, kMostTextureBytes);
  const size_t bytes = scratch.reserve_some(divide_up(wanted, unit), unit) * unit;
  const Texture<DIMENSIONS> texture(scratch.as<uint4>(), bytes);
  in_batches(out, in, count, n, bytes / hash_bytes, [&](const romix::Batch& batch) {
    romix::queue<Tiled>(batch, romix::OneAllocation{scratch.as<uint4>()}, {}, texture.reads());
  });
  check(cudaStreamSynchronize(nullptr), "waiting for the texture's readers");
}
