// A correct 64-bit rotate to the right, with a path for each kind of GPU. A fault derives from
// Steps and replaces one of them.
#pragma once

#include "../../common/grid.cuh"
#include "../../common/words.cuh"

using namespace kernels;

namespace zoo::rotate {

template <class S>
__device__ uint64_t by_funnels(uint64_t x, unsigned count) {
  const bool exchange = S::exchanges_halves(count % 64);
  const uint32_t low = exchange ? high_half(x) : low_half(x);
  const uint32_t high = exchange ? low_half(x) : high_half(x);
  return join_halves(S::funnel(low, high, count), S::funnel(high, low, count));
}

template <class S>
__global__ void rotate_items(uint64_t* out, const uint64_t* in, size_t count, bool tuned) {
  const size_t item = thread_index();
  if (item >= count || (tuned && !S::has_tuned_body())) return;
  out[item] = S::template rotate<S>(in[2 * item], static_cast<unsigned>(in[2 * item + 1]));
}

struct Steps {
  __device__ static uint64_t by_shifts(uint64_t x, unsigned count) {
    return x >> (count & 63) | x << (-count & 63);
  }
  __device__ static bool exchanges_halves(unsigned count) { return count >= 32; }
  __device__ static uint32_t funnel(uint32_t low, uint32_t high, unsigned count) {
    uint32_t word;
    asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(count));
    return word;
  }
  template <class S>
  __device__ static uint64_t rotate(uint64_t x, unsigned count) {
#if __CUDA_ARCH__ >= 320
    return by_funnels<S>(x, count);
#else
    return S::by_shifts(x, count);
#endif
  }
  __device__ static bool has_tuned_body() { return true; }

  static bool picks_tuned() { return false; }
};

}  // namespace zoo::rotate

#define EXPORT_ROTATE(Steps)                                                                \
  extern "C" void assay_primitive_rotr64(uint64_t* out, const uint64_t* in, size_t count) { \
    zoo::rotate::rotate_items<Steps>                                                        \
        <<<grid_for(count), kDefaultThreads>>>(out, in, count, Steps::picks_tuned());       \
    check_launch();                                                                         \
  }
