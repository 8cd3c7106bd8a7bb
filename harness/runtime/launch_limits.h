#pragma once

#include <cstdint>
#include <string>

#include "harness/runtime/errors.h"
#include "harness/runtime/modules.h"

namespace assay::runtime {

// Why a device of this capability would refuse the launch. The code is cudaSuccess if it would not.
ApiError launch_problem(int capability, const Kernel& kernel, const Launch& launch);

// How many such blocks one multiprocessor holds at once.
int resident_blocks(int capability, const Kernel& kernel, std::uint64_t threads,
                    std::uint64_t dynamic_shared_bytes);

// The most dynamic shared memory that the kernel may be launched with as things stand.
std::uint32_t dynamic_shared_limit(const Kernel& kernel);

}  // namespace assay::runtime
