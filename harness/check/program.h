#pragma once

#include <functional>

#include "harness/plan/settings.h"

namespace assay {

// Builds a whole program and runs it on each capability and backend in turn. What its first run
// prints goes to our standard output and error. Throws UsageError.
// During a long run, `tell_progress` is given a line now and then.
Report check_program(const ProgramSettings& settings,
                     const std::function<void(const std::string&)>& tell_progress = {});

}  // namespace assay
