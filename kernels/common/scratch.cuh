// Device memory that an entry point keeps between calls, because allocating it can take longer
// than the kernels do. An entry point therefore serves one device and one host thread.
#pragma once

#include <cstddef>

#include "errors.cuh"
#include "grid.cuh"

// Enough to fill the largest cards with scrypt hashes, and leaves room for the caller's buffers.
#ifndef SCRATCH_LIMIT
#define SCRATCH_LIMIT (size_t{16} << 30)
#endif

namespace kernels {

class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  // Unchecked: at exit the runtime may be gone already, and the memory with it.
  ~Scratch() {
    if (data_ != nullptr) cudaFree(data_);
  }

  void release() {
    if (data_ != nullptr) check(cudaFree(data_), "freeing scratch memory");
    data_ = nullptr;
    bytes_ = 0;
  }

  // Makes room for `bytes`, or returns false if the device is too full. The contents are lost.
  bool try_reserve(size_t bytes) {
    if (bytes <= bytes_) return true;
    release();
    void* data = nullptr;
    const cudaError_t status = cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return false;
    }
    check(status, "allocating scratch memory");
    data_ = data;
    bytes_ = bytes;
    return true;
  }

  void reserve(size_t bytes) {
    if (!try_reserve(bytes)) fail("allocating scratch memory", "out of device memory");
  }

  // Makes room for one of the fewest equal pieces of `items` that fit, and returns its size. A
  // short last piece would leave most of the device idle.
  size_t reserve_some(size_t items, size_t item_bytes) {
    const size_t most = max(size_t{SCRATCH_LIMIT} / item_bytes, size_t{1});
    if (items > most) items = divide_up(items, divide_up(items, most));
    for (; items > 1; items = (items + 1) / 2) {
      if (try_reserve(items * item_bytes)) return items;
    }
    reserve(item_bytes);
    return 1;
  }

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
  size_t bytes_ = 0;
};

// Calls `run(first, items)` for consecutive pieces of at most `piece` items.
template <class Run>
void in_pieces(size_t count, size_t piece, Run run) {
  for (size_t first = 0; first < count; first += piece) run(first, min(piece, count - first));
}

}  // namespace kernels
