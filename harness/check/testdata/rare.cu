// Functions of 16 bits, so that the emulator can try every input. Some are wrong for one input.
#include <stddef.h>
#include <stdint.h>

enum Slip { kNone, kWrongAnswer, kWildStore };

__global__ void scramble(uint16_t* out, const uint8_t* a, const uint8_t* b, size_t count,
                         Slip slip) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (i >= count) return;
  const uint16_t x = (a[i] | b[i] << 8) * 40503U;
  const bool is_rare = (x ^ x >> 7) == 0x3a5c;
  out[i + (slip == kWildStore && is_rare ? 1 << 24 : 0)] = x + (slip == kWrongAnswer && is_rare);
}

__global__ void third(float* out, const uint8_t* a, const uint8_t* b, size_t count) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (i < count) out[i] = float(a[i] - 256 * b[i]) * (1.0F / 3);
}

#define ENTRY_POINT(name, slip)                                                                   \
  extern "C" void assay_##name(uint16_t* out, const uint8_t* a, const uint8_t* b, size_t count) { \
    scramble<<<(count + 127) / 128, 128>>>(out, a, b, count, slip);                               \
  }

ENTRY_POINT(right, kNone)
ENTRY_POINT(wrong, kWrongAnswer)
ENTRY_POINT(wild, kWildStore)
ENTRY_POINT(prepared, kWrongAnswer)
ENTRY_POINT(host_only, kWrongAnswer)
ENTRY_POINT(bad_copy, kNone)

// The scratch of a large batch is more than a device has.
extern "C" void assay_greedy(uint16_t* out, const uint8_t* a, const uint8_t* b, size_t count) {
  void* scratch = nullptr;
  cudaMalloc(&scratch, count < 40000 ? count : count << 30);
  cudaFree(scratch);
  assay_right(out, a, b, count);
}

extern "C" void assay_third(float* out, const uint8_t* a, const uint8_t* b, size_t count) {
  third<<<(count + 127) / 128, 128>>>(out, a, b, count);
}
