#pragma once

#include "harness/emulator/access.h"
#include "harness/emulator/run/running_warp.h"

namespace assay::emulator {

// One lane's access, by its generic address.
struct FaultyAccess {
  unsigned lane = 0;
  Address address = 0;
  Access access;
  AccessKind kind = AccessKind::load;
};

// Reports an access that no buffer of its state space holds. One that is far from them all ends the
// launch, as on a GPU. Returns the buffer that it was meant for, if that is live.
Region* report_stray_access(RunningWarp& warp, const FaultyAccess& fault);

[[noreturn]] void report_misaligned_access(RunningWarp& warp, const FaultyAccess& fault);

}  // namespace assay::emulator
