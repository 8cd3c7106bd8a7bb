#pragma once

#include <string>
#include <vector>

#include "harness/compile/compiler.h"
#include "harness/model/build.h"

namespace assay {

// Links object files into a library that exports only main and entry points, and that leaves CUDA
// calls to the worker. Throws BuildError.
HostLibrary link_host_library(const Compiler& compiler, const std::vector<std::string>& objects,
                              const Words& libraries);

}  // namespace assay
