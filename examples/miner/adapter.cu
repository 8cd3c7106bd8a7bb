// Checks the miner's code as it stands. It takes one header at a time, so batches stay short.
// assay: --only length=80 --only count=1..100
#include "blake2s_miner.cu"

extern "C" void assay_blake2s(uint8_t* out, const uint8_t* in, size_t count, size_t /*length*/) {
  const uint32_t threads = 100;
  blake2s_cpu_init(0, threads);
  for (uint32_t item = 0; item < count; ++item) {
    uint32_t header[20];
    cudaMemcpy(header, in + 80 * item, 80, cudaMemcpyDeviceToHost);
    blake2s_cpu_set_block(header);
    // Thread number `item` reaches the header's own nonce, so every thread has its turn.
    blake2s_cpu_hash_80(0, threads, header[19] - item);
    // Its eight words lie `threads` words apart.
    cudaMemcpy2D(out + 32 * item, 4, d_hashes[0] + item, 4 * threads, 4, 8,
                 cudaMemcpyDeviceToDevice);
  }
  blake2s_cpu_free(0);
}
