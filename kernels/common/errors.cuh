// The C interfaces here return no status, so an error ends the process with a message.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace kernels {

[[noreturn]] inline void fail(const char* context, const char* cause) {
  std::fprintf(stderr, "%s: %s\n", context, cause);
  std::exit(EXIT_FAILURE);
}

inline void check(cudaError_t status, const char* context) {
  if (status != cudaSuccess) fail(context, cudaGetErrorString(status));
}

inline void check_launch() { check(cudaGetLastError(), "launching a kernel"); }

}  // namespace kernels
