#pragma once

#include <span>
#include <string>

#include "harness/oracle/forms.h"

namespace assay::oracle {

inline constexpr std::size_t kCellBytes = 16;

// PTX with one kernel for each of these forms, which share a target. A kernel's parameters are the
// addresses of its inputs, outputs and cells, and a texture. Each thread tries one case.
std::string module_for(std::span<const Form> forms);

std::string kernel_name(std::size_t index_in_module);

}  // namespace assay::oracle
