#pragma once

#include <string>

namespace assay {

// Of one release, since each reads what another has written.
struct LlvmTools {
  std::string clang, link, opt, llc;
  std::string identity;
};

// From ASSAY_CLANG, or else PATH. Throws CannotRun, which says what to install.
LlvmTools find_llvm_tools();

}  // namespace assay
