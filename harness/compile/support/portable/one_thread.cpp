// For kernels in which one thread makes a whole call. assay adds the kernels.
#include "heap.h"

namespace assay_support {

ASSAY_DEVICE static Heap the_heap;

ASSAY_DEVICE inline Heap read_heap() { return the_heap; }
ASSAY_DEVICE inline void write_heap(Heap heap) { the_heap = heap; }

#ifdef __NVCC__
extern "C" ASSAY_DEVICE void assay_out_of_heap() { __trap(); }
extern "C" ASSAY_DEVICE void assay_give_up() { __trap(); }
#else
extern "C" void assay_out_of_heap() { __builtin_trap(); }
extern "C" void assay_give_up() { __builtin_trap(); }
#endif

extern "C" ASSAY_DEVICE void assay_begin(uint64_t heap, uint64_t bytes) {
  write_heap({heap, heap + bytes, 0});
  assay_construct();
}

}  // namespace assay_support
