// Exposes a device function as an algorithm of its own, one thread an item.
#pragma once

#include <cstdint>

#include "../common/grid.cuh"

namespace kernels::primitives {

// `Operation` maps its `Operands`, which lie packed in the input, to the result.
template <class Operation>
__global__ void map_items(uint8_t* out, const uint8_t* in, size_t count) {
  const size_t item = thread_index();
  if (item >= count) return;
  auto result = Operation::apply(reinterpret_cast<const typename Operation::Operands*>(in)[item]);
  reinterpret_cast<decltype(result)*>(out)[item] = result;
}

template <class Operation>
void map(uint8_t* out, const uint8_t* in, size_t count) {
  map_items<Operation><<<grid_for(count), kDefaultThreads>>>(out, in, count);
  check_launch();
}

}  // namespace kernels::primitives

#define EXPORT_PRIMITIVE(name, ...)                                                       \
  extern "C" void assay_primitive_##name(uint8_t* out, const uint8_t* in, size_t count) { \
    __VA_ARGS__(out, in, count);                                                          \
  }
