#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// A host function named assay_* that a source file defines for others to call.
struct EntryPoint {
  std::string algorithm;     // the name, less "assay_"
  bool is_extern_c = false;  // its own declaration says so
};

// Reads source text, best after the preprocessor. In order of definition.
std::vector<EntryPoint> find_entry_points(std::string_view source);

}  // namespace assay
