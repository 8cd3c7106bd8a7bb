// The parts of the C and C++ libraries that references call, for clang. nvcc has its own.
#include "bytes.h"

namespace {

using Wide = unsigned __int128;

// One 32-bit digit of Knuth's algorithm D. The divisor's top bit is set, and `rest` is below it.
uint64_t next_digit(uint64_t& rest, uint32_t digit, uint64_t divisor) {
  uint64_t guess = rest / (divisor >> 32);
  guess = guess > UINT32_MAX ? UINT32_MAX : guess;
  Wide left = (Wide{rest} << 32 | digit) - Wide{guess} * divisor;
  for (int slip = 0; slip < 2; ++slip) {
    const bool is_negative = left >> 127 != 0;
    guess -= is_negative ? 1 : 0;
    left += is_negative ? divisor : 0;
  }
  rest = uint64_t(left);
  return guess;
}

Wide quotient(Wide dividend, Wide divisor) {
  if (divisor >> 64 == 0) {
    const auto high = uint64_t(dividend >> 64), small = uint64_t(divisor);
    const int shift = __builtin_clzll(small);
    const Wide shifted = (Wide{high % small} << 64 | uint64_t(dividend)) << shift;
    auto rest = uint64_t(shifted >> 64);
    const uint64_t upper = next_digit(rest, uint32_t(shifted >> 32), small << shift);
    return Wide{high / small} << 64 | upper << 32 |
           next_digit(rest, uint32_t(shifted), small << shift);
  }
  uint64_t result = 0;
#pragma nounroll
  for (int bit = __builtin_clzll(uint64_t(divisor >> 64)); bit >= 0; --bit) {
    const bool fits = divisor << bit <= dividend;
    dividend -= fits ? divisor << bit : 0;
    result = result << 1 | uint64_t{fits};
  }
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the libraries' names
extern "C" {

// In halves, since hosts pass 128 bits in different ways.
[[gnu::always_inline]] uint64_t assay_quotient_half(uint64_t a_low, uint64_t a_high, uint64_t b_low,
                                                    uint64_t b_high, uint64_t shift) {
  return uint64_t(quotient(Wide{a_high} << 64 | a_low, Wide{b_high} << 64 | b_low) >> shift);
}

// These two take the arguments of LLVM's intrinsics, which llc would turn into loops over bytes.
void assay_move(char* to, const char* from, size_t bytes, bool /*is_volatile*/) {
  assay_memmove(to, from, bytes);
}

void assay_fill(char* to, char value, size_t bytes, bool /*is_volatile*/) {
#pragma nounroll
  for (; bytes >= 8 && reinterpret_cast<uintptr_t>(to) % 8 == 0; bytes -= 8, to += 8)
    *reinterpret_cast<uint64_t*>(to) = uint8_t(value) * 0x0101010101010101U;
#pragma nounroll
  while (bytes-- != 0) *to++ = value;
}

void* memmove(void* to, const void* from, size_t bytes) { return assay_memmove(to, from, bytes); }

void* memcpy(void* to, const void* from, size_t bytes) { return memmove(to, from, bytes); }

void* memset(void* to, int value, size_t bytes) {
  assay_fill(static_cast<char*>(to), char(value), bytes, false);
  return to;
}

int memcmp(const void* a, const void* b, size_t bytes) { return assay_memcmp(a, b, bytes); }
int bcmp(const void* a, const void* b, size_t bytes) { return memcmp(a, b, bytes); }

size_t strlen(const char* text) { return assay_strlen(text); }

int strcmp(const char* a, const char* b) {
  while (*a != 0 && *a == *b) ++a, ++b;
  return uint8_t(*a) - uint8_t(*b);
}

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

void* assay_malloc(size_t bytes);
void assay_free(void* block);

void* malloc(size_t bytes) { return assay_malloc(bytes); }
void free(void* block) { assay_free(block); }
void* calloc(size_t count, size_t each) { return memset(malloc(count * each), 0, count * each); }

// Nothing is ever destroyed, and nothing prints.
char __dso_handle;
int __cxa_atexit(void (*)(void*), void*, void*) { return 0; }
void _ZNSt8ios_base4InitC1Ev(void*) {}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

void* operator new(size_t bytes) { return malloc(bytes); }
void* operator new[](size_t bytes) { return malloc(bytes); }
void operator delete(void* block) noexcept { free(block); }
void operator delete[](void* block) noexcept { free(block); }
void operator delete(void* block, size_t) noexcept { free(block); }
void operator delete[](void* block, size_t) noexcept { free(block); }
