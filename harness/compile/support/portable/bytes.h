// The functions of <string.h> that nvcc lacks for a device.
#pragma once

#include "platform.h"

namespace assay_support {

struct alignas(16) Chunk {
  uint64_t low, high;
};

template <class Unit>
ASSAY_DEVICE inline void copy_units(char*& to, const char*& from, size_t& bytes) {
  if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % sizeof(Unit) != 0)
    return;
#pragma unroll 1
  for (; bytes >= sizeof(Unit); bytes -= sizeof(Unit), to += sizeof(Unit), from += sizeof(Unit))
    *reinterpret_cast<Unit*>(to) = *reinterpret_cast<const Unit*>(from);
}

}  // namespace assay_support

ASSAY_DEVICE inline void* assay_memmove(void* destination, const void* source, size_t bytes) {
  auto* to = static_cast<char*>(destination);
  const auto* from = static_cast<const char*>(source);
  if (reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from) < bytes) {
#pragma unroll 1
    while (bytes-- != 0) to[bytes] = from[bytes];
    return destination;
  }
  assay_support::copy_units<assay_support::Chunk>(to, from, bytes);
  assay_support::copy_units<uint32_t>(to, from, bytes);
  assay_support::copy_units<char>(to, from, bytes);
  return destination;
}

// With no early exit, so that the data decides no branch.
ASSAY_DEVICE inline int assay_memcmp(const void* a, const void* b, size_t bytes) {
  int order = 0;
  while (bytes-- != 0) {
    const int here = static_cast<const uint8_t*>(a)[bytes] - static_cast<const uint8_t*>(b)[bytes];
    order = here != 0 ? here : order;
  }
  return order;
}

ASSAY_DEVICE inline size_t assay_strlen(const char* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}
