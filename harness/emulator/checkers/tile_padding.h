#pragma once

#include "harness/emulator/run/running_warp.h"

namespace assay::emulator {

// Whether a mangled name is that of the kernel of Thrust's set operations, or of a part of it.
bool is_set_operation(std::string_view symbol);

// They compare whatever follows a tile's keys in shared memory, and discard the
// outcome. This tells whether an undefined byte of shared memory is that padding: the kernel left
// it unwritten, or filled it from its own unset array. A key that came undefined from the user is
// not.
bool is_tile_padding(const RunningWarp& warp, const Region::Byte& byte);

}  // namespace assay::emulator
