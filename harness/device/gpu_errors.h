#pragma once

#include <atomic>
#include <string>

#include "harness/device/driver.h"
#include "harness/model/finding.h"

namespace assay {

// Tells a kernel's fault, which is a finding, from trouble with the card, which is not.
class GpuErrors {
 public:
  GpuErrors(FindingLog& log, std::atomic<bool>* lacked_memory)
      : log_(&log), lacked_memory_(lacked_memory) {}

  // Throws DeviceLost for the first, and CannotRun for the second.
  void check(CUresult result) const;
  // The same, but a lack of memory only gives false.
  bool check_allocation(CUresult result) const;
  void note_launch(const std::string& kernel) { last_kernel_ = kernel; }

 private:
  FindingLog* log_;
  std::atomic<bool>* lacked_memory_;
  std::string last_kernel_;
};

}  // namespace assay
