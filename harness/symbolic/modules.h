#pragma once

#include <string>

#include "harness/symbolic/code.h"
#include "harness/symbolic/memory.h"

namespace assay::symbolic {

// Parses it, and gives its variables their addresses and first values.
LoadedModule load_module(const std::string& text, const ptx::LibraryFolders& library_folders,
                         Memory& memory);

// All but the id.
KernelInfo describe_kernel(const ptx::Module& module, const ptx::Function& kernel);

// For a block that is about to start.
void renew_shared_memory(const LoadedModule& module, std::uint32_t dynamic_bytes, Memory& memory);

}  // namespace assay::symbolic
