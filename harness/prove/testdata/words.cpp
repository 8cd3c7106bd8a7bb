#include <assay/contract.h>

constexpr uint32_t kModulus = 2013265921;

static uint32_t mix(uint32_t a, uint32_t b) {
  const uint32_t sum = a + (b ^ b / 128);
  return sum ^ sum * 8192;
}

static void describe_pairs(assay::ContractText& contract) {
  contract.output<uint32_t>("out", "1");
  contract.input<uint32_t>("in", "2");
  contract.count("count");
}

ASSAY_CONTRACT(modular_sum) { describe_pairs(contract); }
ASSAY_CONTRACT(mixed) { describe_pairs(contract); }
ASSAY_CONTRACT(low_byte) { describe_pairs(contract); }

extern "C" void prepare_modular_sum(uint32_t* in, size_t count) {
  for (size_t i = 0; i < 2 * count; ++i) in[i] %= kModulus;
}

extern "C" void assay_modular_sum(uint32_t* out, const uint32_t* in, size_t count) {
  for (size_t i = 0; i < count; ++i) out[i] = (uint64_t{in[2 * i]} + in[2 * i + 1]) % kModulus;
}

extern "C" void assay_mixed(uint32_t* out, const uint32_t* in, size_t count) {
  for (size_t i = 0; i < count; ++i) out[i] = mix(in[2 * i], in[2 * i + 1]);
}

extern "C" void assay_low_byte(uint32_t* out, const uint32_t* in, size_t count) {
  for (size_t i = 0; i < count; ++i) out[i] = in[2 * i] & 0xff;
}
