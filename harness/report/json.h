#pragma once

#include <filesystem>
#include <string>

#include "harness/model/report.h"

// The format is described by report.schema.json.
namespace assay::report {

std::string to_json(const Report& report);

// Throws UsageError, naming the field at fault.
Report from_json(const std::string& text);
Report read_report(const std::filesystem::path& path);

}  // namespace assay::report
