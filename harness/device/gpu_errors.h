#pragma once

#include <string>

#include "harness/device/driver.h"
#include "harness/model/finding.h"

namespace assay {

// Tells a kernel's fault, which is a finding, from trouble with the card, which is not.
class GpuErrors {
 public:
  explicit GpuErrors(FindingLog& log) : log_(&log) {}

  // Throws DeviceLost for the first, and CannotRun for the second.
  void check(CUresult result) const;
  void note_launch(const std::string& kernel) { last_kernel_ = kernel; }

 private:
  FindingLog* log_;
  std::string last_kernel_;
};

}  // namespace assay
