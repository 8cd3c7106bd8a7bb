// SipHash-2-4, which assay does not know: an own algorithm with two inputs, a key and a message.
// assay: --reference reference.cpp
#include <stddef.h>
#include <stdint.h>

struct Sip {
  uint64_t a, b, c, d;

  __device__ static uint64_t turned(uint64_t x, int n) { return x << n | x >> (64 - n); }

  __device__ void round() {
    a += b, c += d;
    b = turned(b, 13) ^ a, d = turned(d, 16) ^ c;
    a = turned(a, 32) + d, c += b;
    b = turned(b, 17) ^ c, d = turned(d, 21) ^ a;
    c = turned(c, 32);
  }

  __device__ void absorb(uint64_t word) {
    d ^= word;
    round();
    round();
    a ^= word;
  }
};

__global__ void siphash(uint64_t* out, const uint64_t* key, const uint8_t* message, size_t count,
                        size_t length) {
  const size_t item = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (item >= count) return;
  const uint64_t k0 = key[2 * item], k1 = key[2 * item + 1];
  Sip sip{k0 ^ 0x736f6d6570736575, k1 ^ 0x646f72616e646f6d, k0 ^ 0x6c7967656e657261,
          k1 ^ 0x7465646279746573};
  uint64_t word = 0;
  for (size_t i = 0; i < length; ++i) {
    word |= uint64_t{message[item * length + i]} << 8 * (i % 8);
    if (i % 8 == 7) sip.absorb(word), word = 0;
  }
  sip.absorb(word | uint64_t{length} << 56);
  sip.c ^= 0xff;
  for (int i = 0; i < 4; ++i) sip.round();
  out[item] = sip.a ^ sip.b ^ sip.c ^ sip.d;
}

extern "C" void assay_siphash(uint64_t* out, const uint64_t* key, const uint8_t* message,
                              size_t count, size_t length) {
  siphash<<<(count + 255) / 256, 256>>>(out, key, message, count, length);
}
