#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "harness/emulator/filter/warp_access.h"
#include "harness/emulator/op.h"

namespace assay::emulator {

// An atomic on defined words of 32 or 64 bits. `values` and `found` are a row for each half.
// Returns whether it changed any.
bool apply_atomic(const WarpAccess& access, AtomicUpdate update, const Row* values, Row* found);

// Global atomics whose results nobody reads, from blocks that run on several host threads. They
// take effect in the order of the batches of blocks, so even a float sum is the same on any number.
class DeferredAtomics {
 public:
  struct Atomic {
    WarpAccess access;
    std::array<Row, 2> values;
    AtomicUpdate update = nullptr;
  };
  struct Batch {
    u64 number = 0;
    std::vector<Atomic> atomics;
  };

  // A batch that holds too many waits for its turn.
  void add(Batch& batch, const Atomic& atomic);
  void finish(Batch& batch);
  void abandon();

 private:
  std::mutex mutex_;
  std::condition_variable turn_passed_;
  u64 turn_ = 0;
  bool is_abandoned_ = false;
  std::map<u64, std::vector<Atomic>> finished_;
};

}  // namespace assay::emulator
