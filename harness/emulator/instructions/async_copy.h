#pragma once

#include <memory>
#include <vector>

#include "harness/emulator/access.h"

// An asynchronous copy reads its source at once, and leaves its destination undefined until the
// latest moment that PTX allows. So a read before the wait is found, however late it comes.
namespace assay::emulator {

// Up to 16 bytes on their way to shared memory.
struct CopyInFlight {
  Address to = 0;
  u8 size = 0;
  std::array<Value, 4> words{};
  bool landed = false;
};

// Both a thread's own wait and a barrier's may land the same copy.
using CopiesInFlight = std::vector<std::shared_ptr<CopyInFlight>>;

// An address operand with its offset added.
Reg whole_address(Decoder& d, std::size_t index, ptx::Space space);

// Bytes from `source_size` on are zero, and are not read.
std::shared_ptr<CopyInFlight> start_copy(Warp& warp, unsigned lane, Address to, Address from,
                                         u8 size, u8 source_size);

void land_copies(Warp& warp, unsigned lane, const CopiesInFlight& copies);

// A thread's cp.async copies that it has not waited for.
CopiesInFlight unfinished_copies(Warp& warp, unsigned lane);

}  // namespace assay::emulator
