#include <assay/contract.h>
#include <unistd.h>

#include <type_traits>
#include <vector>

namespace {

uint16_t scrambled(uint8_t a, uint8_t b) { return (a | b << 8) * 40503U; }

// With more heap than a thread starts with.
uint16_t by_way_of_heap(uint8_t a, uint8_t b) {
  std::vector<uint16_t> room(300 + a % 2);
  room[b] = scrambled(a, b);
  return room[b + a % 2] + room[b + 1 - a % 2];
}

// Its copy for the device is wrong.
uint16_t by_compiler(uint8_t a, uint8_t b) {
#ifdef __clang__
  return scrambled(a, b) + (a == b ? 1 : 0);
#else
  return scrambled(a, b);
#endif
}

}  // namespace

#define REFERENCE(name, Output, answer)                                                            \
  extern "C" void assay_##name(std::add_pointer_t<Output> out, const uint8_t* a, const uint8_t* b, \
                               size_t count) {                                                     \
    for (size_t i = 0; i < count; ++i) out[i] = (answer);                                          \
  }                                                                                                \
  ASSAY_CONTRACT(name) {                                                                           \
    contract.output<Output>("out", "1");                                                           \
    contract.input("a", "1");                                                                      \
    contract.input("b", "1");                                                                      \
    contract.count("count");                                                                       \
    contract.cost("100");                                                                          \
    if (sizeof(Output) == 4) contract.tolerance("out", 1);                                         \
  }

REFERENCE(right, uint16_t, by_way_of_heap(a[i], b[i]))
REFERENCE(wrong, uint16_t, scrambled(a[i], b[i]))
REFERENCE(greedy, uint16_t, scrambled(a[i], b[i]))
REFERENCE(wild, uint16_t, scrambled(a[i], b[i]))
REFERENCE(prepared, uint16_t, scrambled(a[i], b[i]))
REFERENCE(host_only, uint16_t, scrambled(a[i], b[i]) + (getpagesize() & 1))
REFERENCE(bad_copy, uint16_t, by_compiler(a[i], b[i]))
REFERENCE(third, float, float(a[i] - 256 * b[i]) / 3)

// The rare input is no valid one.
extern "C" void prepare_prepared(uint8_t* a, uint8_t* b, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const uint16_t x = scrambled(a[i], b[i]);
    if ((x ^ x >> 7) == 0x3a5c) a[i] ^= 1;
  }
}
