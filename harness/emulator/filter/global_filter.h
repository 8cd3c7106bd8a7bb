#pragma once

#include <vector>

#include "harness/emulator/filter/buffer_claims.h"
#include "harness/emulator/filter/stamps.h"

namespace assay::emulator {

// The conflict filter for one block's use of global memory. It keeps stamps for the lines that the
// block touches in buffers that the launch writes, and claims those lines against other blocks.
class GlobalFilter {
 public:
  explicit GlobalFilter(GlobalClaims& claims) : claims_(claims), lines_(64) {}

  void begin_block();
  void clear_stamps();
  std::size_t lines_touched() const { return line_count_; }

  // These throw Rerun. An atomic is any access that only others of its kind may meet.
  BufferClaims& claims_of(const WarpAccess& access, bool changes) {
    BufferClaims*& recent = recent_[access.region->buffer.id % recent_.size()];
    if (recent == nullptr || &recent->region != access.region ||
        (recent->is_tracked ? access.size >> recent->shift == 0 : changes)) {
      recent = &claims_.of(access, changes);
    }
    return *recent;
  }
  void admit(const WarpAccess& access, const Horizon& horizon) {
    const bool changes =
        access.kind == WarpAccess::Kind::write || access.kind == WarpAccess::Kind::atomic;
    BufferClaims& buffer = claims_of(access, changes);
    if (buffer.is_tracked) track(access, horizon, buffer);
    buffer.prepare(access, changes);
  }

 private:
  using CellMask = BufferClaims::CellMask;
  struct Cell {
    Stamp read = 0, written = 0;
  };
  static constexpr u32 kWhole = ~u32{0};

  struct Line {
    u64 key = 0;
    u32 block = 0;  // another block's entry is free
    CellMask read = 0, written = 0;
    // While lane i alone has touched cell i, and always with its whole warp, the stamps of the
    // first cell stand for all.
    u32 cells = kWhole;
    Cell first;
  };

  void track(const WarpAccess& access, const Horizon& horizon, BufferClaims& buffer);
  Line& find(const BufferClaims& buffer, u64 number);
  void grow();
  Cell* cells_of(Line& line);

  GlobalClaims& claims_;
  std::array<BufferClaims*, 32> recent_{};
  std::vector<Line> lines_;  // open addressing; a power of two
  std::size_t line_count_ = 0;
  u32 block_ = 0;
  std::vector<PerLane<Cell>> cells_;
};

}  // namespace assay::emulator
