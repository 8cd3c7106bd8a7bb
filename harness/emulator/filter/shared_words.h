#pragma once

#include "harness/emulator/op.h"

namespace assay::emulator {

// The shortcut for a plain load of one word from shared memory, on which tiled kernels spend their
// time. It needs a conflict filter and a whole warp.
Step::Kernel shared_word_load();

// Gives a quicker one to those that follow another from the same base register, as in an unrolled
// loop over a tile.
void link_shared_word_loads(std::span<Op> ops);

// What such a load leaves for those that follow it.
struct SharedBase {
  static constexpr u32 kCount = 16;  // a warp keeps these by the base's row, modulo this

  const u8* data = nullptr;  // of the array; null if they must check for themselves
  u32 offset = 0;            // to which the first lane's base points
  u32 last = 0;              // the greatest from which the first lane may read
  bool is_one_word = false;  // or else 32, side by side
};

}  // namespace assay::emulator
