#pragma once

#include <string>
#include <string_view>

namespace assay {

// Preprocessed host C++, with what is not in a system header marked for the device too: functions
// as __host__ __device__, and variables as __device__. A `throw` becomes a call to assay_give_up.
// It reads declarations by their shape, so nvcc may refuse the result.
std::string marked_for_device(std::string_view text);

}  // namespace assay
