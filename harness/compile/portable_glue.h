#pragma once

#include <string>

#include "harness/compile/portable_ptx.h"

// The code that joins a reference to the kernels of support/portable/.
namespace assay {

// The file of support/portable/ that has the heap and the kernels.
std::filesystem::path support_file_for(PtxUse use);

// Defines assay_call_reference and assay_call_prepare, in C or C++, after the reference's text.
// Each function starts with `qualifier`.
std::string calls_to(const PortableSource& source, PtxUse use, bool is_c,
                     std::string_view qualifier);

// The kernels of a proof, in C++, after the support file's text. Empty for another use.
std::string kernels_for(const PortableSource& source, PtxUse use, std::string_view qualifier);

Words kernel_names(const PortableSource& source, PtxUse use);

// A compiler's message, cut down to its first error.
std::string first_error_in(std::string_view message);

}  // namespace assay
