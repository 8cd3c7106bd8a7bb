#pragma once

#include "harness/model/report.h"

namespace assay::report {

// How many lines an excerpt has on each side of a finding's own.
inline constexpr int kExcerptMargin = 3;

// Copies the lines around each finding into the report, from those files that can be read.
void add_excerpts(Report& report);

}  // namespace assay::report
