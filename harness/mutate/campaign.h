#pragma once

#include <functional>

#include "harness/mutate/mutate.h"

namespace assay::mutate {

// Mutates the one build that these Jobs share, a Job for each entry point, and fills in the score.
// `tried` hears how many mutants are done, of how many. Throws FailsUnchanged or CannotRun.
void run_campaign(const MutateSettings& settings, Session& session, const Variant& variant,
                  const std::vector<Job>& jobs,
                  const std::function<void(std::size_t, std::size_t)>& tried, MutationScore& score);

}  // namespace assay::mutate
