#pragma once

#include "harness/emulator/memory/targets.h"

// Loads, stores and atomics of a block that has a conflict filter.
namespace assay::emulator {

// These do all the work of the usual case: defined values and addresses, in bounds in one global,
// shared or constant buffer. Otherwise they return false, having changed nothing.
bool load_at_once(RunningWarp& warp, const Op& op);
bool store_at_once(RunningWarp& warp, const Op& op);
bool update_at_once(RunningWarp& warp, const Op& op);

// For any other access, before it is made. Throws Rerun.
void admit(RunningWarp& warp, Access access, AccessKind kind, const Target& target);

}  // namespace assay::emulator
