// Small algorithms on words, each with something for a proof to get right or to refuse.
#include <cstddef>
#include <cstdint>

constexpr uint32_t kModulus = 2013265921;

template <uint32_t Function(uint32_t, uint32_t)>
__global__ void map_pairs(uint32_t* out, const uint32_t* in, size_t count) {
  const size_t item = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (item < count) out[item] = Function(in[2 * item], in[2 * item + 1]);
}

template <uint32_t Function(uint32_t, uint32_t)>
void launch(uint32_t* out, const uint32_t* in, size_t count) {
  map_pairs<Function><<<(count + 63) / 64, 64>>>(out, in, count);
}

// Right only for operands below the modulus.
__device__ uint32_t add_reduced(uint32_t a, uint32_t b) {
  return a + b >= kModulus ? a + b - kModulus : a + b;
}

__device__ uint32_t mix_but_one(uint32_t a, uint32_t b) {
  uint32_t mixed = a + (b ^ b >> 7);
  mixed ^= mixed << 13;
  return mixed == 0x1badcafe ? 0 : mixed;
}

__device__ uint32_t low_byte_by_float(uint32_t a, uint32_t /*b*/) {
  return static_cast<uint32_t>(static_cast<float>(a % 256) + 0.25F);
}

extern "C" void assay_modular_sum(uint32_t* out, const uint32_t* in, size_t count) {
  launch<add_reduced>(out, in, count);
}

extern "C" void assay_mixed(uint32_t* out, const uint32_t* in, size_t count) {
  launch<mix_but_one>(out, in, count);
}

extern "C" void assay_low_byte(uint32_t* out, const uint32_t* in, size_t count) {
  launch<low_byte_by_float>(out, in, count);
}
