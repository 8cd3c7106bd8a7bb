#pragma once

#include <cfenv>

namespace assay::emulator {

// Kernels run on the threads of a user's program, which may have changed the rounding mode or
// turned subnormals off. While this lives, the processor follows IEEE 754's defaults.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace assay::emulator
