#pragma once

#include "harness/model/protocol.h"
#include "harness/runtime/runtime.h"

namespace assay::worker {

// Runs batches until one shows a difference or a finding. The trusted side stays loaded, so the
// worker can serve no other library afterwards.
Outcome call_in_volume(runtime::Runtime& runtime, void* entry_point, const Request& request,
                       Heartbeat& heartbeat);

}  // namespace assay::worker
