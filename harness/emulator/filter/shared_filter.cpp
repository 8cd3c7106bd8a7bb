#include "harness/emulator/filter/shared_filter.h"

#include <utility>

#include "harness/emulator/filter/rerun.h"
#include "harness/emulator/lanewise.h"

namespace assay::emulator {
namespace {

constexpr std::size_t kMostNoted = 4096;

// These return 1 if each lane follows what it finds, in 32 cells side by side.
[[gnu::always_inline]] inline u32 follow_row(const Stamp* cells, const Horizon* of) {
  const Horizon horizon = *of;
  u32 all = 1;
  for (u32 lane = 0; lane < kLanes; ++lane) all &= horizon.follows(cells[lane], lane);
  return all;
}

[[gnu::always_inline]] inline u32 write_row(Stamp* cells, const Horizon* of) {
  const u32 all = follow_row(cells, of);
  const Stamp lane_zero = of->lane_zero;
  for (u32 lane = 0; lane < kLanes; ++lane) cells[lane] = lane_zero + lane;
  return all;
}

[[gnu::always_inline]] inline void join_row(Stamp* cells, const Horizon* of) {
  const Horizon horizon = *of;
  for (u32 lane = 0; lane < kLanes; ++lane) cells[lane] = horizon.joined(cells[lane], lane);
}

const auto kFollowRow = Clones<follow_row>::up_to_avx2();
const auto kWriteRow = Clones<write_row>::up_to_avx2();
const auto kJoinRow = Clones<join_row>::up_to_avx2();

}  // namespace

void SharedFilter::clear_stamps() {
  for (std::vector<Stamp>& cells : cells_) std::ranges::fill(cells, 0);
}

void SharedFilter::narrow_cells(unsigned shift) {
  for (std::vector<Stamp>& cells : cells_) {
    std::vector<Stamp> narrow((bytes_ >> shift) + 1);
    for (std::size_t i = 0; !cells.empty() && i < narrow.size(); ++i) {
      narrow[i] = cells[i >> (shift_ - shift)];
    }
    cells = std::move(narrow);
  }
  shift_ = shift;
}

void SharedFilter::stamp(WarpAccess::Kind kind, const PerLane<u32>& offsets,
                         const Noted::Rest& rest) {
  if (rest.size >> shift_ == 0) narrow_cells(std::countr_zero(rest.size));
  const Horizon horizon = rest.horizon;
  const unsigned shift = shift_, width = rest.size >> shift;
  const bool is_row = rest.contiguous && width == 1 && horizon.met == nullptr;
  const auto each_cell = [&, lanes = rest.lanes](Stamp* cells, auto visit) {
    for (unsigned part = 0; part < width; ++part, ++cells) {
      if (lanes != kAllLanes) {
        for (const unsigned lane : EachLane(lanes)) visit(cells[offsets[lane] >> shift], lane);
        continue;
      }
#pragma GCC unroll 4
      for (unsigned lane = 0; lane < kLanes; ++lane) visit(cells[offsets[lane] >> shift], lane);
    }
  };
  bool is_ordered = true;
  // One branch for both, since either may be as likely as not.
  const auto is_old_or_own = [&](Stamp cell, unsigned lane) {
    return ((cell ^ (horizon.lane_zero + lane)) & (u32{cell < horizon.barrier} - 1)) == 0;
  };
  const auto follow = [&](Stamp cell, unsigned lane) {
    if (!is_old_or_own(cell, lane)) [[unlikely]]
      is_ordered &= horizon.follows_by_any_order(cell, lane);
  };
  for (const unsigned other : EachLane(kinds_ & ~bit_of(kind))) {
    Stamp* cells = cells_[other].data();
    if (is_row) {
      is_ordered &= kFollowRow(cells + (offsets[0] >> shift), &horizon) != 0;
    } else {
      each_cell(cells, follow);
    }
  }
  Stamp* own = cells_[static_cast<u8>(kind)].data();
  if (kind == WarpAccess::Kind::write && is_row) {
    is_ordered &= kWriteRow(own + (offsets[0] >> shift), &horizon) != 0;
  } else if (kind == WarpAccess::Kind::write) {
    each_cell(own, [&](Stamp& cell, unsigned lane) {
      follow(cell, lane);
      cell = horizon.lane_zero + lane;
    });
  } else if (is_row) {
    kJoinRow(own + (offsets[0] >> shift), &horizon);
  } else {
    each_cell(own, [&](Stamp& cell, unsigned lane) {
      cell = is_old_or_own(cell, lane) ? horizon.lane_zero + lane
                                       : horizon.joined_by_any_order(cell, lane);
    });
  }
  if (!is_ordered) throw Rerun::another_way;
}

void SharedFilter::check(const WarpAccess& access, const Horizon& horizon) {
  if (access.kind == WarpAccess::Kind::atomic && access.size != atomic_size_) {
    if ((kinds_ & bit_of(access.kind)) != 0) throw Rerun::another_way;
    atomic_size_ = access.size;
  }
  const bool wants_room = noted_count_ == noted_room_ && noted_room_ < kMostNoted;
  for (const Noted& noted : std::span(noted_).first(std::exchange(noted_count_, 0))) {
    stamp(static_cast<WarpAccess::Kind>(std::countr_zero(kinds_)), noted.offsets, noted.rest);
  }
  if (wants_room) noted_.resize(noted_room_ = std::max<std::size_t>(16, 2 * noted_room_));
  stamp(access.kind, access.offsets, {horizon, access.lanes, access.size, access.contiguous});
  kinds_ |= bit_of(access.kind);
}

}  // namespace assay::emulator
