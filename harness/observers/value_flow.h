#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "harness/ptx/module.h"

namespace assay::observers {

bool has_modifier(const ptx::Instruction& instruction, std::string_view modifier);

// Follows an instruction's result through the registers of its function, along any path.
// Instructions are named by their index in the module.
class ValueFlow {
 public:
  ValueFlow(const ptx::Module& module, const ptx::Function& function);

  bool is_read(std::uint32_t source) const;
  // It reaches a store to shared or global memory, or is added to memory by an atomic.
  bool is_stored(std::uint32_t source) const;
  // It decides whether the loop that it is in goes round.
  bool steers_its_loop(std::uint32_t source) const;
  // It decides whether a loop goes round and reads the same place again.
  bool is_awaited(std::uint32_t source) const;
  // It is the expected value of a compare-and-swap.
  bool is_compared_and_swapped(std::uint32_t source) const;

 private:
  // From a label to the last branch back to it, both included.
  struct Loop {
    std::uint32_t first = 0, last = 0;
    bool contains(std::uint32_t index) const { return first <= index && index <= last; }
  };
  struct Reached {
    std::vector<bool> registers;
    std::vector<std::uint32_t> readers;
  };

  Reached follow(std::uint32_t source) const;
  bool next_call_swaps(std::uint32_t index) const;
  const Loop* innermost_loop(std::uint32_t index) const;
  bool steers(std::uint32_t index, const Loop& loop) const;

  const ptx::Module& module_;
  const ptx::Function& function_;
  std::vector<std::vector<std::uint32_t>> readers_;  // by register
  std::vector<Loop> loops_;
};

}  // namespace assay::observers
