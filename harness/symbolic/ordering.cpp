#include "harness/symbolic/ordering.h"

#include <algorithm>
#include <bit>

namespace assay::symbolic {
namespace {

bool all_after(const Ordering::Clock& clock, std::uint32_t members, std::uint32_t time) {
  for (; members != 0; members &= members - 1) {
    if (clock[std::countr_zero(members)] <= time) return false;
  }
  return true;
}

}  // namespace

void Ordering::begin_block(unsigned threads) {
  ++block_;
  ++now_;
  threads_ = threads;
  clocks_.assign((threads + kLanes - 1) / kLanes, {});
}

void Ordering::synchronize_lanes(unsigned warp, std::uint32_t lanes) {
  const auto count = static_cast<unsigned>(std::popcount(lanes));
  if (count < 2) return;
  WarpClocks& clocks = clocks_[warp];
  ++now_;
  if (count == std::min(threads_ - warp * kLanes, kLanes)) {
    clocks.warps[warp] = now_;
    return;
  }
  for (std::uint32_t one = lanes; one != 0; one &= one - 1) {
    for (std::uint32_t other = lanes; other != 0; other &= other - 1)
      clocks.lanes[std::countr_zero(one)][std::countr_zero(other)] = now_;
  }
}

void Ordering::arrive(unsigned warp, Clock& barrier) {
  for (unsigned other = 0; other < kLanes; ++other)
    barrier[other] = std::max(barrier[other], clocks_[warp].warps[other]);
  barrier[warp] = ++now_;
}

void Ordering::pass(unsigned warp, const Clock& barrier) {
  Clock& own = clocks_[warp].warps;
  for (unsigned other = 0; other < kLanes; ++other)
    own[other] = std::max(own[other], barrier[other]);
}

bool Ordering::precedes(const Stamp& stamp, unsigned thread) const {
  if (stamp.block != block_) return !is_of_this_launch(stamp);
  const unsigned warp = thread / kLanes, lane = thread % kLanes;
  const WarpClocks& clocks = clocks_[warp];
  if (!all_after(clocks.warps, stamp.warps & ~(1U << warp), stamp.time)) return false;
  return (stamp.warps >> warp & 1) == 0 || clocks.warps[warp] > stamp.time ||
         all_after(clocks.lanes[lane], stamp.lanes & ~(1U << lane), stamp.time);
}

void Ordering::add_access(Stamp& stamp, unsigned thread, std::uint16_t kind) const {
  // One that is over gives way to this, unless their kinds would then be taken for the same.
  if (!is_of_this_launch(stamp) || (stamp.kind == kind && precedes(stamp, thread)))
    stamp = {.block = block_, .kind = kind};
  if (stamp.kind != kind) stamp.kind = Stamp::kLikeNoOther;
  stamp.warps |= 1U << thread / kLanes;
  stamp.lanes |= 1U << thread % kLanes;
  stamp.time = now_;
}

}  // namespace assay::symbolic
