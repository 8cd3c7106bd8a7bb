// SHA-256 (FIPS 180-4), one thread for each message. OpenSSL judges it, as it does any digest whose
// name follows assay_.
#include <stddef.h>
#include <stdint.h>

__constant__ uint32_t kRoundConstants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

__device__ uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

// The message, then a 1 bit, zeros, and its length in bits, which ends at `end`.
__device__ uint32_t padded_byte(const uint8_t* message, size_t length, size_t end, size_t at) {
  if (at < length) return message[at];
  if (at == length) return 0x80;
  return end - at <= 8 ? uint8_t(8 * length >> 8 * (end - at - 1)) : 0;
}

__device__ void compress(uint32_t (&state)[8], uint32_t (&w)[16]) {
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
  uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll 16
  for (int t = 0; t < 64; ++t) {
    if (t >= 16) {
      const uint32_t x = w[(t + 1) % 16], y = w[(t + 14) % 16];
      w[t % 16] += (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[(t + 9) % 16] +
                   (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
    }
    const uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) +
                        kRoundConstants[t] + w[t % 16];
    const uint32_t t2 =
        (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
  }
  const uint32_t working[8] = {a, b, c, d, e, f, g, h};
  for (int i = 0; i < 8; ++i) state[i] += working[i];
}

__global__ void sha256(uint8_t* out, const uint8_t* in, size_t count, size_t length) {
  const size_t item = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (item >= count) return;
  uint32_t state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                       0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  const size_t end = (length + 8) / 64 * 64 + 64;
  for (size_t block = 0; block < end; block += 64) {
    uint32_t w[16] = {};
#pragma unroll 1
    for (int i = 0; i < 64; ++i)
      w[i / 4] = w[i / 4] << 8 | padded_byte(in + item * length, length, end, block + i);
    compress(state, w);
  }
  for (int i = 0; i < 32; ++i) out[32 * item + i] = state[i / 4] >> (24 - 8 * (i % 4));
}

extern "C" void assay_sha256(uint8_t* out, const uint8_t* in, size_t count, size_t length) {
  sha256<<<(count + 255) / 256, 256>>>(out, in, count, length);
}
