#pragma once

#include <string_view>

namespace assay {

// Whether a folder below kernels/ holds code that is meant to fail its check.
inline bool is_outside_suite(std::string_view folder) {
  return folder == "faults" || folder == "peers" || folder == "testdata";
}

}  // namespace assay
