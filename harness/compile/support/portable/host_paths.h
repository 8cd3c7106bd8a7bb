// Comes before a reference that nvcc compiles for the device. A header that the reference shares
// with the kernel must take its host path, or the kernel would be compared with itself.
#pragma once

#include <type_traits>

#undef __CUDA_ARCH__
#ifndef ASSAY_IS_CUDA
#undef __CUDACC__
#undef __NVCC__
#endif
