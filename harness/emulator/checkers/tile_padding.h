#pragma once

#include "harness/emulator/run/running_warp.h"

namespace assay::emulator {

// Thrust's set operations compare whatever follows a tile's keys in shared memory, and discard the
// outcome. This tells whether an undefined byte of shared memory is that padding: the kernel left
// it unwritten, or filled it from its own unset array. A key that came undefined from the user is
// not.
bool is_tile_padding(const RunningWarp& warp, const Region::Byte& byte);

}  // namespace assay::emulator
