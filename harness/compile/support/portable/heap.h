// A thread's heap, which is a stack: a block's room comes back once all those above it are free.
#pragma once

#include "platform.h"

namespace assay_support {

struct Heap {
  uint64_t top, end;
  uint64_t last;  // the newest block's header, or 0
};

// It holds the address of the header before it, with the low bit set once its own block is free.
constexpr uint64_t kHeaderBytes = 16;

// The file that includes this one defines these two.
ASSAY_DEVICE inline Heap read_heap();
ASSAY_DEVICE inline void write_heap(Heap heap);
// Ends the thread.
extern "C" ASSAY_DEVICE void assay_out_of_heap();

ASSAY_DEVICE inline uint64_t& header_at(uint64_t address) {
  return *reinterpret_cast<uint64_t*>(address);
}

ASSAY_DEVICE inline void* allocate(uint64_t bytes) {
  const Heap heap = read_heap();
  const uint64_t room = heap.end - heap.top, taken = kHeaderBytes + (bytes + 15) / 16 * 16;
  if (bytes > room || taken > room) assay_out_of_heap();
  header_at(heap.top) = heap.last;
  write_heap({heap.top + taken, heap.end, heap.top});
  return __builtin_assume_aligned(reinterpret_cast<void*>(heap.top + kHeaderBytes), 16);
}

ASSAY_DEVICE inline void release(void* block) {
  if (block == nullptr) return;
  header_at(reinterpret_cast<uint64_t>(block) - kHeaderBytes) |= 1;
  Heap heap = read_heap();
  while (heap.last != 0 && header_at(heap.last) % 2 != 0)
    heap = {heap.last, heap.end, header_at(heap.last) - 1};
  write_heap(heap);
}

}  // namespace assay_support

// NOLINTBEGIN(misc-definitions-in-headers): one file of a module includes this
extern "C" ASSAY_DEVICE ASSAY_KEPT void* assay_malloc(size_t bytes) {
  return assay_support::allocate(bytes);
}
extern "C" ASSAY_DEVICE ASSAY_KEPT void assay_free(void* block) { assay_support::release(block); }
// NOLINTEND(misc-definitions-in-headers)
