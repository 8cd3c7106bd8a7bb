#pragma once

#include <memory>
#include <string>
#include <vector>

namespace assay {

// A variant's host code, linked as a shared object against no CUDA runtime.
struct HostLibrary {
  std::string image;
  // It makes streams, or memory that host and device share, so some of its work may be unordered.
  bool may_overlap = false;
};

// A variant as one toolkit compiles it for one capability. The host library names its modules,
// one for each .cu source, by their places here.
struct Build {
  std::shared_ptr<const HostLibrary> host;
  std::vector<std::string> modules;  // PTX for the emulator, cubins for a GPU
};

}  // namespace assay
