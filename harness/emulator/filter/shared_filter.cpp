#include "harness/emulator/filter/shared_filter.h"

#include <utility>

#include "harness/emulator/filter/rerun.h"
#include "harness/emulator/lanewise.h"

namespace assay::emulator {
namespace {

constexpr std::size_t kMostNoted = 4096;

// These two return 1 if each lane follows what it finds.
[[gnu::always_inline]] inline u32 follow_row(const Stamp* cells, const Horizon* of) {
  const Horizon horizon = *of;
  u32 all = 1;
  for (u32 lane = 0; lane < kLanes; ++lane) all &= horizon.follows(cells[lane], lane);
  return all;
}

[[gnu::always_inline]] inline u32 follow_scattered(const Stamp* cells, const PerLane<u32>* offsets,
                                                   unsigned shift, const Horizon* of) {
  Row found;
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kLanes; lane += 8) {
    const auto cell = [&](unsigned i) { return cells[(*offsets)[lane + i] >> shift]; };
    reinterpret_cast<Eight&>(found[lane]) =
        Eight{cell(0), cell(1), cell(2), cell(3), cell(4), cell(5), cell(6), cell(7)};
  }
  return follow_row(found.data(), of);
}

[[gnu::always_inline]] inline void stamp_row(Stamp* cells, Stamp lane_zero) {
  for (u32 lane = 0; lane < kLanes; ++lane) cells[lane] = lane_zero + lane;
}

[[gnu::always_inline]] inline void join_row(Stamp* cells, const Horizon* of) {
  const Horizon horizon = *of;
  for (u32 lane = 0; lane < kLanes; ++lane) cells[lane] = horizon.joined(cells[lane], lane);
}

const auto kFollowRow = Clones<follow_row>::up_to_avx2();
const auto kFollowScattered = Clones<follow_scattered>::up_to_avx2();
const auto kStampRow = Clones<stamp_row>::up_to_avx2();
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
  const bool is_row = rest.contiguous && width == 1;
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
  // One branch for all, since each may be as likely as not.
  const Stamp own_past = std::max(horizon.barrier, horizon.synced);
  const auto is_old_or_own = [&](Stamp cell, unsigned lane) {
    const Stamp past = horizon.is_own_warp(cell) != 0 ? own_past : horizon.barrier;
    return ((cell ^ (horizon.lane_zero + lane)) & (u32{cell < past} - 1)) == 0;
  };
  const auto follow = [&](Stamp cell, unsigned lane) {
    if (!is_old_or_own(cell, lane)) [[unlikely]]
      is_ordered &= horizon.follows_by_any_order(cell, lane);
  };
  // It leaves out barriers of some warps, so false is only a doubt.
  const auto all_follow = [&](const Stamp* cells) {
    if (is_row) return kFollowRow(cells + (offsets[0] >> shift), &horizon) != 0;
    return width == 1 && rest.lanes == kAllLanes &&
           kFollowScattered(cells, &offsets, shift, &horizon) != 0;
  };
  for (const unsigned other : EachLane(kinds_ & ~bit_of(kind))) {
    Stamp* cells = cells_[other].data();
    if (!all_follow(cells)) each_cell(cells, follow);
  }
  Stamp* own = cells_[static_cast<u8>(kind)].data();
  if (is_row && kind != WarpAccess::Kind::write && horizon.met == nullptr) {
    kJoinRow(own + (offsets[0] >> shift), &horizon);
  } else if (is_row && all_follow(own)) {
    kStampRow(own + (offsets[0] >> shift), horizon.lane_zero);
  } else if (kind == WarpAccess::Kind::write) {
    each_cell(own, [&](Stamp& cell, unsigned lane) {
      follow(cell, lane);
      cell = horizon.lane_zero + lane;
    });
  } else {
    each_cell(own, [&](Stamp& cell, unsigned lane) {
      cell = is_old_or_own(cell, lane) ? horizon.lane_zero + lane
                                       : horizon.joined_by_any_order(cell, lane);
    });
  }
  if (!is_ordered) throw Rerun::another_way;
}

void SharedFilter::check(const WarpAccess& access, const Horizon& horizon) {
  if (has_overlooked_ && access.kind != WarpAccess::Kind::read) throw Rerun::noting_every_read;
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
