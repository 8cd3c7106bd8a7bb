#pragma once

#include <string>

#include "harness/model/report.h"

namespace assay::report {

// A test suite for each variant, and a test case for each row. Only a row that ran and passed is a
// passed case: one that did not run, does not apply or is a known failure is skipped.
std::string to_junit(const Report& report);

}  // namespace assay::report
