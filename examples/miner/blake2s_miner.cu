// BLAKE2s as a miner would write it, with no thought of assay. The header lies in constant memory,
// each thread hashes one nonce, and word w of thread t goes to hashes[w * threads + t].
#include <stdint.h>

__constant__ uint32_t c_header[20];
__constant__ uint32_t c_iv[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
// One message index in each hex digit, the first on the left.
__constant__ uint64_t c_sigma[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                     0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                     0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                     0xa2847615fb9e3cd0};

static uint32_t* d_hashes[16];  // one buffer for each mining thread

__device__ __forceinline__ void half_g(uint32_t* v, int a, int b, int c, int d, uint32_t word,
                                       int first, int second) {
  v[a] += v[b] + word;
  v[d] = (v[d] ^ v[a]) >> first | (v[d] ^ v[a]) << (32 - first);
  v[c] += v[d];
  v[b] = (v[b] ^ v[c]) >> second | (v[b] ^ v[c]) << (32 - second);
}

__device__ void blake2s_block(uint32_t* h, const uint32_t* m, uint32_t bytes, uint32_t last) {
  uint32_t v[16];
  for (int i = 0; i < 8; i++) v[i] = h[i], v[i + 8] = c_iv[i];
  v[12] ^= bytes;
  v[14] ^= last;
  for (uint64_t order : c_sigma) {
#pragma unroll
    for (int g = 0; g < 8; g++, order <<= 8) {
      const int a = g % 4, slant = g / 4;
      const int b = 4 + (a + slant) % 4, c = 8 + (a + 2 * slant) % 4, d = 12 + (a + 3 * slant) % 4;
      half_g(v, a, b, c, d, m[order >> 60], 16, 12);
      half_g(v, a, b, c, d, m[order >> 56 & 15], 8, 7);
    }
  }
  for (int i = 0; i < 8; i++) h[i] ^= v[i] ^ v[i + 8];
}

__global__ void blake2s_gpu_hash_80(uint32_t threads, uint32_t start_nonce, uint32_t* hashes) {
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= threads) return;
  uint32_t h[8];
  for (int i = 0; i < 8; i++) h[i] = c_iv[i];
  h[0] ^= 0x01010020;
  const uint32_t tail[16] = {c_header[16], c_header[17], c_header[18], start_nonce + thread};
  blake2s_block(h, c_header, 64, 0);
  blake2s_block(h, tail, 80, ~0U);
  for (int w = 0; w < 8; w++) hashes[w * threads + thread] = h[w];
}

void blake2s_cpu_init(int thr_id, uint32_t threads) {
  cudaMalloc(&d_hashes[thr_id], 32 * size_t{threads});
}

void blake2s_cpu_free(int thr_id) { cudaFree(d_hashes[thr_id]); }

void blake2s_cpu_set_block(const uint32_t* header) {
  cudaMemcpyToSymbol(c_header, header, sizeof c_header);
}

void blake2s_cpu_hash_80(int thr_id, uint32_t threads, uint32_t start_nonce) {
  blake2s_gpu_hash_80<<<(threads + 63) / 64, 64>>>(threads, start_nonce, d_hashes[thr_id]);
}
