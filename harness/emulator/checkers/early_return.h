#pragma once

#include "harness/emulator/run/running_warp.h"

namespace assay::emulator {

// Whether threads that went round `skipped` may, in the source, have returned before it. The
// optimiser turns `if (i >= n) { out[i] = 0; return; } sync(); out[i] = v;`, which is right, into
// the very code of `if (i < n) sync(); out[i] = v;`, which is not. A -G build keeps them apart.
bool may_be_early_return(const RunningWarp& warp, Position skipped);

}  // namespace assay::emulator
