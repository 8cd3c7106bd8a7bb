#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "harness/device/device.h"

namespace assay {

// These load the driver, and throw CannotRun, with the reason, if it is missing or will not start.
int gpu_count();
std::string gpu_driver_version();
// `lacked_memory` is set whenever the driver runs out.
std::unique_ptr<Device> open_gpu(int ordinal, FindingLog& log,
                                 std::atomic<bool>* lacked_memory = nullptr);

}  // namespace assay
