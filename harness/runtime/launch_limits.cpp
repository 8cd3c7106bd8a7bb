#include "harness/runtime/launch_limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/model/capability.h"

namespace assay::runtime {
namespace {

std::string shape_of(Dim3 size) { return fmt::format("{} x {} x {}", size.x, size.y, size.z); }

}  // namespace

std::uint32_t dynamic_shared_limit(const Kernel& kernel) {
  return kernel.dynamic_shared_limit.value_or(Limits().shared_per_block -
                                              kernel.info.static_shared_bytes);
}

ApiError launch_problem(int capability, const Kernel& kernel, const Launch& launch) {
  const Limits limits = limits_of(capability);
  const auto [grid, block] = std::pair(launch.grid, launch.block);
  if (grid.volume() == 0 || block.volume() == 0) {
    return {cudaErrorInvalidConfiguration,
            fmt::format("{} has no threads: the grid is {} and the block {}", kernel.name,
                        shape_of(grid), shape_of(block))};
  }
  if (grid.x > limits.max_grid_x || std::max(grid.y, grid.z) > limits.max_grid_yz) {
    return {cudaErrorInvalidConfiguration,
            fmt::format("{} has a grid of {}, and the limit is {}", kernel.name, shape_of(grid),
                        shape_of({limits.max_grid_x, limits.max_grid_yz, limits.max_grid_yz}))};
  }
  if (std::max(block.x, block.y) > limits.max_block_xy || block.z > limits.max_block_z ||
      block.volume() > limits.max_block_threads) {
    return {cudaErrorInvalidConfiguration,
            fmt::format("{} has a block of {}, and the limit is {} threads, {} deep", kernel.name,
                        shape_of(block), limits.max_block_threads, limits.max_block_z)};
  }
  if (block.volume() > kernel.info.max_threads) {
    return {cudaErrorLaunchOutOfResources,
            fmt::format("{} has {} threads in a block, and its launch bounds or registers allow {}",
                        kernel.name, block.volume(), kernel.info.max_threads)};
  }
  if (launch.dynamic_shared_bytes > dynamic_shared_limit(kernel)) {
    return {cudaErrorInvalidValue,
            fmt::format("{} asks for {} bytes of dynamic shared memory, and may have {}",
                        kernel.name, launch.dynamic_shared_bytes, dynamic_shared_limit(kernel))};
  }
  const std::size_t parameter_limit = capability >= 70 ? 32764 : 4096;
  if (launch.parameters.size() > parameter_limit) {
    return {cudaErrorInvalidValue,
            fmt::format("{} has {} bytes of parameters, and the limit is {}", kernel.name,
                        launch.parameters.size(), parameter_limit)};
  }
  return {cudaSuccess};
}

int resident_blocks(int capability, const Kernel& kernel, std::uint64_t threads,
                    std::uint64_t dynamic_shared_bytes) {
  if (threads > kernel.info.max_threads || dynamic_shared_bytes > dynamic_shared_limit(kernel))
    return 0;
  const Limits limits = limits_of(capability);
  const std::uint64_t lanes = round_up(threads, 32);
  const std::uint64_t registers = lanes * round_up(std::max(kernel.info.registers, 1U), 8);
  const std::uint64_t shared =
      round_up(kernel.info.static_shared_bytes + dynamic_shared_bytes, 256) +
      (capability >= 80 ? 1024 : 0);
  return static_cast<int>(std::min<std::uint64_t>(
      {limits.blocks_per_multiprocessor, limits.threads_per_multiprocessor / lanes,
       // The registers are those of the real card's code, which an older one might fit in fewer.
       std::max<std::uint64_t>(limits.registers_per_multiprocessor / registers, 1),
       limits.shared_per_multiprocessor / std::max<std::uint64_t>(shared, 1)}));
}

}  // namespace assay::runtime
