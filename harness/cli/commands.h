#pragma once

#include "harness/cli/command.h"

// Each adds one command to the program, and lies in the file of that name.
namespace assay::cli {}  // namespace assay::cli
