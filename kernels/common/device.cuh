// What the tuned variants ask of the device that they run on.
#pragma once

#include <cstddef>

#include "errors.cuh"

namespace kernels {

// A multiprocessor deals a block's warps to its schedulers in turn.
constexpr unsigned kSchedulers = 4;

inline size_t device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "asking for the device");
  check(cudaDeviceGetAttribute(&value, attribute, device), "asking about the device");
  return value;
}

// Lets a block of `kernel` have so much dynamic shared memory, or returns false if it cannot.
template <class Kernel>
bool allow_shared_bytes(Kernel* kernel, size_t bytes) {
  if (bytes > device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) return false;
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(bytes)),
        "asking for shared memory");
  return true;
}

}  // namespace kernels
