#pragma once

#include <string>

#include "harness/model/report.h"

namespace assay::report {

// One page that needs no other file and no script. A cell of the matrix opens its row.
std::string to_html(const Report& report);

}  // namespace assay::report
