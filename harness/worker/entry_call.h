#pragma once

#include "harness/model/protocol.h"
#include "harness/runtime/runtime.h"

namespace assay::worker {

// Acts as an entry point's caller: makes its buffers, calls it, waits for the default stream, and
// reads the buffers back.
Outcome call_entry_point(runtime::Runtime& runtime, void* entry_point, const Request& request);

}  // namespace assay::worker
