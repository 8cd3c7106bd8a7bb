// Comes before a reference that nvcc compiles for the device.
#pragma once

#include <type_traits>

#include "bytes.h"

// A header that it shares with the kernel must take its host path, or the kernel would be compared
// with itself.
#undef __CUDA_ARCH__
#ifndef ASSAY_IS_CUDA
#undef __CUDACC__
#undef __NVCC__
#endif
