// One allocation for each warp, found through a table of pointers. It needs no large block of
// contiguous memory.
#pragma once

#include "core.cuh"

namespace kernels::scrypt {

class WarpTable {
 public:
  static constexpr size_t kMostWarps = 2048;

  // Makes room for as many of `hashes` as fit, one at least, and returns that number.
  template <class Team>
  size_t reserve_some(size_t hashes, size_t n) {
    constexpr size_t kHashesPerWarp = romix::Seat<Team>::kHashesPerWarp;
    const size_t hash_bytes = romix::scratchpad_bytes_per_hash<Team>(n);
    table_.reserve(kMostWarps * sizeof(uint4*));
    if (hash_bytes != hash_bytes_) release();
    hash_bytes_ = hash_bytes;

    uint4* pointers[kMostWarps];
    size_t held = pads_[0].reserve_some(min(hashes, kHashesPerWarp), hash_bytes);
    size_t warps = 1;
    hashes = min(hashes, size_t{SCRATCH_LIMIT} / hash_bytes);
    for (; held == warps * kHashesPerWarp && held < hashes && warps < kMostWarps; ++warps) {
      const size_t more = min(hashes - held, kHashesPerWarp);
      if (!pads_[warps].try_reserve(more * hash_bytes)) break;
      held += more;
    }
    for (size_t warp = 0; warp < warps; ++warp) pointers[warp] = pads_[warp].as<uint4>();
    check(cudaMemcpy(table_.as<void>(), pointers, warps * sizeof(uint4*), cudaMemcpyHostToDevice),
          "copying the table of scratchpads");
    return held;
  }

  romix::AllocationPerWarp allocation() const { return {table_.as<uint4*>()}; }

 private:
  void release() {
    for (Scratch& pad : pads_) pad.release();
  }

  Scratch table_;
  Scratch pads_[kMostWarps];
  size_t hash_bytes_ = 0;
};

}  // namespace kernels::scrypt
