#pragma once

#include "harness/runtime/runtime.h"

namespace assay::runtime {

// Rows of bytes, `pitch` apart.
struct Rows {
  Address begin = 0;
  std::uint64_t pitch = 0;
};

struct Transfer {
  const char* function = "";
  std::uint64_t width = 0, height = 1;
  std::optional<cudaStream_t> stream;  // of a call whose name ends in Async
};

// Check a copy or a fill, give it to the device, and wait as the real runtime would.
void copy(Runtime& runtime, const Transfer& transfer, Rows to, Rows from, cudaMemcpyKind kind);
void fill(Runtime& runtime, const Transfer& transfer, Rows to, int value);

}  // namespace assay::runtime
