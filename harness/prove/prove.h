#pragma once

#include <cstdint>

#include "harness/plan/settings.h"

namespace assay::prove {

struct ProveSettings : CheckSettings {
  std::uint64_t effort = 100;  // scales the solver's budget, in percent
};

// A check, after which each of the emulator's rows that passed is proved, fails on a
// counterexample, or is not-run. Throws UsageError.
Report run(const ProveSettings& settings, const ProgressListener& progress);

}  // namespace assay::prove
