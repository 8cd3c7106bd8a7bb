// What the Thrust programs share.
#pragma once

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include "verify.cuh"

struct IsOdd {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

inline std::vector<int> to_host(const thrust::device_vector<int>& values) {
  std::vector<int> copy(values.size());
  thrust::copy(values.begin(), values.end(), copy.begin());
  return copy;
}
