#pragma once

#include <functional>
#include <string>

#include "harness/engine/settings.h"

namespace assay {

// Any thread may call it.
using ProgressListener =
    std::function<void(std::size_t done, std::size_t total, const std::string& what)>;

// The main job: every variant, on every capability and backend. Throws UsageError.
Report check(const CheckSettings& settings, const ProgressListener& progress);

}  // namespace assay
