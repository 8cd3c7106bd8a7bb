#include "harness/emulator/filter/global_filter.h"

#include <utility>

#include "harness/emulator/filter/rerun.h"

namespace assay::emulator {
namespace {

// Calls visit(line, lanes, cells) for each run of lanes that touch one line.
template <class Visit>
void for_each_line(const WarpAccess& access, unsigned shift, Visit visit) {
  const u64 first_line = access.base >> shift >> 5;
  const unsigned width = access.size >> shift;
  const auto part = static_cast<u32>(low_bits(width));
  for (LaneMask left = access.lanes; left != 0;) {
    const u32 line = access.offsets[first_lane(left)] >> shift >> 5;
    const LaneMask before = left;
    u32 cells = 0;
    for (; left != 0; left &= left - 1) {
      const u32 cell = access.offsets[first_lane(left)] >> shift;
      if (cell >> 5 != line) break;
      cells |= part << cell % 32;
    }
    visit(first_line + line, before & ~left, cells);
  }
}

}  // namespace

void GlobalFilter::begin_block() {
  if (++block_ == 0) throw Rerun::another_way;
  line_count_ = 0;
  cells_.clear();
}

void GlobalFilter::clear_stamps() {
  for (Line& line : lines_) line.first = {};
  for (PerLane<Cell>& cells : cells_) cells = {};
}

GlobalFilter::Line& GlobalFilter::find(const BufferClaims& buffer, u64 number) {
  const u64 key = u64{buffer.region.buffer.id} << 40 | number;
  for (u64 at = key * 0x9e3779b97f4a7c15 >> 32;; ++at) {
    Line& line = lines_[at & (lines_.size() - 1)];
    if (line.block == block_ && line.key == key) return line;
    if (line.block == block_) continue;
    ++line_count_;
    return line = {.key = key, .block = block_};
  }
}

void GlobalFilter::grow() {
  for (const Line& line : std::exchange(lines_, std::vector<Line>(2 * lines_.size()))) {
    if (line.block != block_) continue;
    u64 at = line.key * 0x9e3779b97f4a7c15 >> 32;
    while (lines_[at & (lines_.size() - 1)].block == block_) ++at;
    lines_[at & (lines_.size() - 1)] = line;
  }
}

GlobalFilter::Cell* GlobalFilter::cells_of(Line& line) {
  if (line.cells != kWhole) return cells_[line.cells].data();
  line.cells = static_cast<u32>(cells_.size());
  PerLane<Cell>& cells = cells_.emplace_back();
  if (line.first.read == 0 && line.first.written == 0) return cells.data();
  for (u32 lane = 0; lane < kLanes; ++lane) {
    cells[lane] = {line.first.read + lane, line.first.written + lane};
  }
  return cells.data();
}

void GlobalFilter::track(const WarpAccess& access, const Horizon& horizon, BufferClaims& buffer) {
  const unsigned shift = buffer.shift;
  if (access.kind == WarpAccess::Kind::atomic || access.kind == WarpAccess::Kind::read_only_cache) {
    return for_each_line(access, shift, [&](u64 line, LaneMask /*lanes*/, CellMask cells) {
      access.kind == WarpAccess::Kind::atomic ? buffer.claim_for_atomics(line, cells)
                                              : buffer.claim_for_read_only_cache(line, cells);
    });
  }
  const bool writes = access.kind == WarpAccess::Kind::write;
  const auto stamp = [&](Cell& cell, unsigned lane) {
    if (!horizon.follows_by_any_order(cell.written, lane)) throw Rerun::another_way;
    if (!writes) return void(cell.read = horizon.joined_by_any_order(cell.read, lane));
    if (!horizon.follows_by_any_order(cell.read, lane)) throw Rerun::another_way;
    cell.written = horizon.lane_zero + lane;
  };
  const auto claim = [&](Line& line, u64 number, CellMask cells) {
    const CellMask fresh = cells & ~(writes ? line.written : line.written | line.read);
    if (fresh == 0) return;
    writes ? buffer.claim_writes(number, fresh, line.read) : buffer.claim_reads(number, fresh);
    (writes ? line.written : line.read) |= fresh;
  };
  if (4 * (line_count_ + kLanes) > 3 * lines_.size()) grow();
  const unsigned width = access.size >> shift;
  if (access.contiguous && width == 1 && (access.offsets[0] >> shift) % 32 == 0) {
    const u64 number = (access.base + access.offsets[0]) >> shift >> 5;
    if (Line& line = find(buffer, number); line.cells == kWhole) {
      stamp(line.first, 0);
      return claim(line, number, ~CellMask{0});
    }
  }
  for_each_line(access, shift, [&](u64 number, LaneMask lanes, CellMask touched) {
    Line& line = find(buffer, number);
    Cell* cells = cells_of(line);
    for (const unsigned lane : EachLane(lanes)) {
      Cell* first = cells + (access.offsets[lane] >> shift) % 32;
      for (Cell& cell : std::span(first, width)) stamp(cell, lane);
    }
    claim(line, number, touched);
  });
}

}  // namespace assay::emulator
