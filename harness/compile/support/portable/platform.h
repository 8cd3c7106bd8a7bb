// What device code needs, from clang as it compiles for the host, or from nvcc.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __NVCC__
#define ASSAY_DEVICE __device__
#define ASSAY_KEPT __attribute__((used))
#define ASSAY_SHARED __shared__
#define ASSAY_KERNEL extern "C" __global__
#else
#define ASSAY_DEVICE
#define ASSAY_KEPT
#define ASSAY_SHARED __attribute__((address_space(3), loader_uninitialized))
#define ASSAY_KERNEL extern "C"
#endif

#ifndef __NVCC__
extern "C" uint32_t assay_thread() __asm__("llvm.nvvm.read.ptx.sreg.tid.x");
extern "C" uint32_t assay_block() __asm__("llvm.nvvm.read.ptx.sreg.ctaid.x");
extern "C" uint32_t assay_blocks() __asm__("llvm.nvvm.read.ptx.sreg.nctaid.x");
#endif

namespace assay_support {

constexpr uint32_t kBlockThreads = 128;

// assay adds these.
extern "C" ASSAY_DEVICE void assay_call_reference(const uint64_t* arguments);
extern "C" ASSAY_DEVICE void assay_call_prepare(const uint64_t* arguments);
extern "C" ASSAY_DEVICE void assay_construct();  // runs the static constructors
extern "C" ASSAY_DEVICE void assay_exit();       // ends the thread

#ifdef __NVCC__
extern "C" ASSAY_DEVICE void assay_construct() {}
extern "C" ASSAY_DEVICE void assay_exit() { asm volatile("exit;" ::: "memory"); }
ASSAY_DEVICE inline uint32_t assay_thread() { return threadIdx.x; }
ASSAY_DEVICE inline uint32_t assay_block() { return blockIdx.x; }
ASSAY_DEVICE inline uint32_t assay_blocks() { return gridDim.x; }
ASSAY_DEVICE inline void lower_to(uint64_t* word, uint64_t value) {
  atomicMin(reinterpret_cast<unsigned long long*>(word), value);
}
ASSAY_DEVICE inline void add_to(uint32_t* word, uint32_t value) { atomicAdd(word, value); }
#else
inline void add_to(uint32_t* word, uint32_t value) {
  __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}
inline void lower_to(uint64_t* word, uint64_t value) {
  __atomic_fetch_min(word, value, __ATOMIC_RELAXED);
}
#endif

ASSAY_DEVICE inline uint32_t grid_thread() {
  return assay_block() * kBlockThreads + assay_thread();
}
ASSAY_DEVICE inline uint32_t grid_threads() { return assay_blocks() * kBlockThreads; }

}  // namespace assay_support
