#pragma once

#include "harness/emulator/run/running_warp.h"

namespace assay::emulator {

// The running lanes go round a loop. If they only wait, others get a turn. If they come back to the
// very same state while nothing else changed, they are stuck until something does.
void watch_lap(RunningWarp& warp);

// No warp can run, and no further block can start.
[[noreturn]] void report_standstill(Grid& grid);

[[noreturn]] void report_spent_budget(RunningWarp& warp, u64 instructions);

}  // namespace assay::emulator
