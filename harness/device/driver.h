#pragma once

#include <cuda.h>

#include <string>

namespace assay {

// Loads libcuda.so.1 on first use. Throws CannotRun.
void* driver_symbol(const char* name);

std::string driver_error_text(CUresult result);

}  // namespace assay

#define ASSAY_QUOTE(text) #text

// A driver function, looked up once. The argument is expanded first, as cuda.h renames many.
#define ASSAY_DRIVER(function)                                                                  \
  ([] {                                                                                         \
    static const auto pointer =                                                                 \
        reinterpret_cast<decltype(&(function))>(::assay::driver_symbol(ASSAY_QUOTE(function))); \
    return pointer;                                                                             \
  }())
