#pragma once

#include "harness/model/protocol.h"
#include "harness/runtime/runtime.h"
#include "harness/symbolic/device.h"

namespace assay::worker {

// Acts as an entry point's caller: makes its buffers, calls it, waits for the default stream, and
// reads the buffers back.
Outcome call_entry_point(runtime::Runtime& runtime, void* entry_point, const Request& request);

// The same with unknown inputs. The device keeps the result.
Outcome call_symbolically(runtime::Runtime& runtime, symbolic::SymbolicDevice& device,
                          void* entry_point, const Call& call);

}  // namespace assay::worker
