#include "harness/emulator/observer.h"

#include <fmt/format.h>

namespace assay::emulator {
namespace {

std::string coordinates(Dim3 shape, std::uint64_t index) {
  if (shape.y == 1 && shape.z == 1) return std::to_string(index);
  return fmt::format("({},{},{})", index % shape.x, index / shape.x % shape.y,
                     index / shape.x / shape.y);
}

}  // namespace

std::string describe_thread(Dim3 grid, Dim3 block, std::uint64_t block_index,
                            std::uint32_t thread) {
  return "thread " + coordinates(block, thread) + " of block " + coordinates(grid, block_index);
}

}  // namespace assay::emulator
