#include <cstring>
#include <utility>

#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

u32 coordinate(Dim3 shape, u64 index, unsigned axis) {
  if (index < shape.x) return axis == 0 ? static_cast<u32>(index) : 0;
  return static_cast<u32>(axis == 0   ? index % shape.x
                          : axis == 1 ? index / shape.x % shape.y
                                      : index / shape.x / shape.y);
}

u32 extent(Dim3 shape, unsigned axis) {
  return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

template <class PerLaneValue>
Row row_of(PerLaneValue value) {
  Row row;
  for (unsigned lane = 0; lane < kLanes; ++lane) row[lane] = value(lane);
  return row;
}

Row uniform_row(u32 value) {
  return row_of([&](unsigned) { return value; });
}

Row special_row(const RunningWarp& warp, Special which) {
  const Launch& launch = warp.grid().launch;
  const unsigned axis = static_cast<unsigned>(which) % 3;
  const u32 first = kLanes * warp.index();
  if (which == Special::thread && launch.block.y == 1 && launch.block.z == 1) {
    return row_of([&](unsigned lane) { return first + lane; });
  }
  if (which < Special::block_size) {
    return row_of([&](unsigned lane) { return coordinate(launch.block, first + lane, axis); });
  }
  if (which < Special::block) return uniform_row(extent(launch.block, axis));
  if (which < Special::grid_size) {
    return uniform_row(coordinate(launch.grid, warp.block().id.index, axis));
  }
  switch (which) {
    case Special::lane:
      return row_of([](unsigned lane) { return lane; });
    case Special::warp:
      return uniform_row(warp.index());
    case Special::lanes_equal:
      return kLaneBits;
    case Special::lanes_less:
      return row_of([](unsigned lane) { return kLaneBits[lane] - 1; });
    case Special::lanes_less_equal:
      return row_of([](unsigned lane) { return 2 * kLaneBits[lane] - 1; });
    case Special::lanes_greater:
      return row_of([](unsigned lane) { return ~(2 * kLaneBits[lane] - 1); });
    case Special::lanes_greater_equal:
      return row_of([](unsigned lane) { return ~(kLaneBits[lane] - 1); });
    case Special::multiprocessor:
      return uniform_row(warp.block().id.slot % kMultiprocessors);
    case Special::dynamic_shared_bytes:
      return uniform_row(launch.dynamic_shared_bytes);
    case Special::total_shared_bytes:
      return uniform_row(warp.program().shared_bytes + launch.dynamic_shared_bytes);
    case Special::workspace_high:
      return uniform_row(warp.grid().workspace >> 32);
    case Special::workspace_low:
      return uniform_row(static_cast<u32>(warp.grid().workspace));
    case Special::seed:
      return uniform_row(static_cast<u32>(warp.machine().settings.seed));
    default:
      return uniform_row(extent(launch.grid, axis));
  }
}

}  // namespace

void RunningWarp::start(Grid& grid, Block& block, u32 index, LaneMask threads) {
  const bool is_same_grid = std::exchange(grid_serial_, grid.serial) == grid.serial;
  const bool is_same_warp = is_same_grid && index_ == index;
  grid_ = &grid;
  block_ = &block;
  machine_ = &grid.machine;
  program_ = &grid.program;
  block_id_ = block.id;
  index_ = index;
  live = lanes = threads;
  at = {grid.calls.root(), program_->routines.front().entry};
  splits.assign(1, {.lanes = threads, .at = at});
  departures.clear();
  held = is_parked = is_paused = has_signalled = false;
  is_alone_ = grid.attempt != nullptr;
  poll_signature = path_ = 0;
  states_.clear();
  if (prepared_for_ != grid.launch.kernel) {
    prepared_for_ = grid.launch.kernel;
    registers.reserve(program_->rows);
    std::fill_n(registers.tainted(), program_->rows, 0);
    for (const auto& [reg, value] : program_->constants) registers.fill(reg, kAllLanes, value);
  }
  if (!is_same_grid) set_parameters();
  set_special_registers(is_same_warp);
  local.open_frame(0, program_->routines.front().frame_words(), kAllLanes);
  if (program_->routines.size() == 1) return;
  for (std::vector<Value>& saved : saved_registers_) saved.clear();
}

void RunningWarp::set_parameters() {
  for (const auto& [reg, offset, bytes, is_signed] : program_->parameters) {
    u64 value = 0;
    std::memcpy(&value, &grid_->launch.parameters[offset], bytes);
    const bool is_negative = is_signed && value >> (8 * bytes - 1) != 0;
    registers.fill(reg, kAllLanes, is_negative ? value | ~low_bits(8 * bytes) : value);
  }
}

void RunningWarp::set_special_registers(bool only_of_block) {
  for (const auto& [reg, which] : program_->specials) {
    const bool is_of_block =
        (which >= Special::block && which < Special::grid_size) || which == Special::multiprocessor;
    if (is_of_block || !only_of_block) registers.rows()[reg.row] = special_row(*this, which);
  }
}

}  // namespace assay::emulator
