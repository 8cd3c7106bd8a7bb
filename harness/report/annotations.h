#pragma once

#include <filesystem>
#include <string>

#include "harness/model/report.h"

namespace assay::report {

// Workflow commands that GitHub Actions shows on the faulty lines. `workspace` is the checkout,
// against which it reads their paths.
std::string to_annotations(const Report& report, const std::filesystem::path& workspace);

}  // namespace assay::report
