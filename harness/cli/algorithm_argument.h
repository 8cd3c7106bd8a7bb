#pragma once

#include <string>

#include "harness/cli/command.h"
#include "harness/vectors/algorithms.h"

namespace assay::cli {

// The ALGORITHM of `hash` and `vectors generate`.
class AlgorithmArgument {
 public:
  void declare(Command& command) {
    command.positional("ALGORITHM", name_, "One of those that `assay list` shows");
  }

  // Throws UsageError.
  const Contract& contract() const { return vectors::algorithm_named(name_); }

 private:
  std::string name_;
};

}  // namespace assay::cli
