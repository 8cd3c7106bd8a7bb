#pragma once

#include <vector>

#include "harness/execute/job.h"
#include "harness/symbolic/run.h"

namespace assay {

struct SymbolicResult {
  symbolic::Run run;                     // whatever went wrong is its `stop`
  std::vector<Capability> capabilities;  // as in JobResult
  bool is_repeatable = true;             // the worker neither died nor ran out of time
};

// One call of a Job's entry point in a new worker, on the symbolic device that the Job's probe
// names. The Job's own cases play no part.
SymbolicResult run_symbolic_call(const Job& job, const Call& call);

}  // namespace assay
