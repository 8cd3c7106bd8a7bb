#include "harness/emulator/memory/targets.h"

#include "harness/emulator/memory/dynamic_stack.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

struct Extent {
  Address start;
  u64 last_offset;  // at which an access still fits
  u64 address_mask;
  u64 size;  // of the access
};

struct Placement {
  LaneMask inside, misaligned;
  u64 irregular;  // 0 if the lanes lie side by side; a bool would be returned through memory
};

[[gnu::always_inline]] inline Placement place_lanes(const u64* __restrict addresses,
                                                    const Extent& extent, u64* __restrict offsets) {
  const auto [start, last_offset, address_mask, size] = extent;
  // Neither an offset nor what is left after it is negative, so the usual case needs no comparison.
  u64 signs = 0, address_bits = 0, irregular = 0;
  u64 expected = (addresses[0] & address_mask) - start;
  for (unsigned lane = 0; lane < kLanes; ++lane, expected += size) {
    const u64 offset = (addresses[lane] & address_mask) - start;
    offsets[lane] = offset;
    signs |= offset | (last_offset - offset);
    address_bits |= addresses[lane];
    irregular |= offset ^ expected;
  }
  if (signs >> 63 == 0 && (address_bits & (size - 1)) == 0) return {kAllLanes, 0, irregular};
  u64 inside = 0, misaligned = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    inside |= offsets[lane] <= last_offset ? u64{kLaneBits[lane]} : 0;
    misaligned |= (addresses[lane] & (size - 1)) != 0 ? u64{kLaneBits[lane]} : 0;
  }
  return {static_cast<LaneMask>(inside), static_cast<LaneMask>(misaligned), 1};
}

[[gnu::always_inline]] inline void add_offset(const Row* __restrict low, const Row* __restrict high,
                                              u64 offset, u64* __restrict addresses) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    addresses[lane] = ((*low)[lane] | u64{(*high)[lane]} << 32) + offset;
  }
}

const auto kPlaceLanes = Clones<place_lanes>::best();
const auto kAddOffset = Clones<add_offset>::best();

}  // namespace

LaneMask compute_addresses(Warp& warp, Reg base, u64 offset, Addresses& addresses) {
  const Row* rows = warp.registers.rows();
  kAddOffset(rows + base.row, base.wide() ? rows + base.row + 1 : rows, offset, addresses.data());
  const LaneMask tainted = warp.registers.tainted(base.row) & warp.lanes;
  if (tainted == 0) return warp.lanes;
  LaneMask usable = warp.lanes;
  for (const unsigned lane : EachLane(tainted)) {
    const Value address = warp.get(base, lane);
    if (address.undefined == 0) continue;
    warp.report_undefined(lane, address.origin, Use::address);
    usable &= ~lane_bit(lane);
  }
  return usable;
}

Address TargetFinder::generic_address(unsigned lane) const {
  const Address address = addresses_[lane];
  // A device function's parameters are in local memory.
  if (access_.space == ptx::Space::param && address >> 32 == 0) return kLocalWindow + address;
  const Address window = window_of(access_.space);
  return window == 0 ? address : window + static_cast<u32>(address);
}

bool TargetFinder::may_access(const Region& region) const {
  const ptx::Space home = region.buffer.space;
  if (home == ptx::Space::constant || home == ptx::Space::param) {
    return kind_ == AccessKind::load;
  }
  return access_.space == home || access_.space == ptx::Space::generic;
}

Region* TargetFinder::find_region(Address address) const {
  if (in_window(address, kSharedWindow)) {
    const u32 index = segment_of(static_cast<u32>(address));
    return index < warp_.block().shared.size() ? warp_.block().shared[index].get() : nullptr;
  }
  return warp_.grid().region_at(address, warp_.at.pc);
}

bool TargetFinder::next(Target& target) {
  if (left_ == 0) return false;
  const unsigned lane = first_lane(left_);
  const Address address = generic_address(lane);
  target.region = nullptr;
  target.frame = nullptr;
  Address start = 0;
  u64 bytes = 0;
  LaneMask candidates = left_;
  if (!in_window(address, kLocalWindow)) {
    target.region = find_region(address);
    if (target.region != nullptr && may_access(*target.region)) {
      start = target.region->start;
      bytes = target.region->buffer.size;
    }
  } else if (DynamicStack::may_hold(address)) {
    // Other lanes have blocks of their own at the same address.
    candidates = lane_bit(lane);
    target.region = warp_.state<PerLane<DynamicStack>>()[lane].find(address);
    if (target.region != nullptr && kind_ != AccessKind::atomic && may_access(*target.region)) {
      start = target.region->start;
      bytes = target.region->buffer.size;
    }
  } else if (kind_ != AccessKind::atomic && access_.space != ptx::Space::global) {
    target.frame = find_frame_part(*warp_.at.context, static_cast<u32>(address));
    start = kLocalWindow + (target.frame ? target.frame->start : 0);
    bytes = target.frame ? target.frame->bytes : 0;
  }

  target.stray = bytes < access_.size || address - start > bytes - access_.size;
  if (target.stray) {
    const FaultyAccess fault{lane, address, access_, kind_};
    target.region = report_stray_access(warp_, fault);
    if (address % access_.size != 0) report_misaligned_access(warp_, fault);
    target.lanes = lane_bit(lane);
    target.offsets[lane] = address - (target.region ? target.region->start : 0);
  } else {
    const bool is_short = window_of(access_.space) != 0 || address != addresses_[lane];
    const u64 mask = is_short ? low_bits(32) : low_bits(64);
    const Placement placed =
        kPlaceLanes(addresses_.data(), {start & mask, bytes - access_.size, mask, access_.size},
                    target.offsets.data());
    target.lanes = candidates & placed.inside;
    target.contiguous = placed.irregular == 0 && target.lanes == kAllLanes;
    if (const LaneMask misaligned = placed.misaligned & target.lanes; misaligned != 0) {
      const unsigned culprit = first_lane(misaligned);
      report_misaligned_access(warp_, {culprit, generic_address(culprit), access_, kind_});
    }
  }
  left_ &= ~target.lanes;
  return true;
}

void announce_access(RunningWarp& warp, Access access, AccessKind kind, const Target& target,
                     LaneMask wrote, const u8* values, const u8* found) {
  const Region& region = *target.region;
  if (region.buffer.space != ptx::Space::global && region.buffer.space != ptx::Space::shared)
    return;
  Grid& grid = warp.grid();
  if (kind != AccessKind::load) warp.split().last_store = warp.at;
  if (kind != AccessKind::store && access.order != Order::weak && !access.reduction) {
    warp.polled(region.start + target.offsets[first_lane(target.lanes)]);
  }
  const BlockFilter* filter = warp.block().filter.get();
  if (grid.observers.empty() || (filter != nullptr && !filter->lets_through(region, access)))
    return;
  grid.announce(
      &Observer::accessed,
      MemoryEvent{warp.event(target.lanes), &region.buffer, target.offsets.data(), access.size,
                  kind, access.order, access.scope, access.non_coherent, access.reduction,
                  target.contiguous, wrote, values, region.data(), found, access.frees});
}

}  // namespace assay::emulator
