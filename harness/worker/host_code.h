#pragma once

#include <array>
#include <cstdint>
#include <string>

// Loading and calling the user's host code.
namespace assay::worker {

// A name under which the loader finds this image.
std::string path_holding(const std::string& image);

// Throws CannotRun.
void* open_library(const std::string& path);

// Pointers and sizes are passed alike, and a callee ignores arguments beyond its own.
using Arguments = std::array<std::uint64_t, 24>;

void invoke(void* entry_point, const Arguments& arguments);

}  // namespace assay::worker
