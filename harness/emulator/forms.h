#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/ptx/module.h"

namespace assay::emulator {

// The opcodes of which the emulator runs at least one form, sorted.
std::vector<std::string> supported_opcodes();

// For each of the module's instructions, why the emulator refuses it, if it does. Nothing runs.
std::vector<std::optional<std::string>> refusals(const ptx::Module& module);

}  // namespace assay::emulator
