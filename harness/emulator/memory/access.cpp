#include <cstring>

#include "harness/emulator/checkers/tile_padding.h"
#include "harness/emulator/filter/filtered_access.h"
#include "harness/emulator/memory/targets.h"
#include "harness/emulator/run/grid.h"

namespace assay::emulator {
namespace {

// Calls f with the size as a constant.
template <class F>
auto with_size(unsigned size, F f) {
  switch (size) {
    case 4:
      return f(std::integral_constant<unsigned, 4>{});
    case 16:
      return f(std::integral_constant<unsigned, 16>{});
    case 8:
      return f(std::integral_constant<unsigned, 8>{});
    case 1:
      return f(std::integral_constant<unsigned, 1>{});
    case 2:
      return f(std::integral_constant<unsigned, 2>{});
    default:
      return f(std::integral_constant<unsigned, kMaxAccessBytes>{});
  }
}

// Returns the lanes whose bytes may be undefined.
template <unsigned Size>
LaneMask gather(const Target& target, u8* __restrict bytes) {
  const Region& region = *target.region;
  const u8* data = region.data();
  constexpr u64 kTotal = u64{kLanes} * Size;
  if (target.contiguous && region.run_length(target.offsets[0], kTotal, true) == kTotal) {
    std::memcpy(bytes, data + target.offsets[0], kTotal);
    return 0;
  }
  LaneMask doubtful = 0;
  const Region::Bitmap defined = region.bitmap();
  for (const unsigned lane : EachLane(target.lanes)) {
    const u64 offset = target.offsets[lane];
    std::memcpy(bytes + lane * Size, data + offset, Size);
    if (!defined.test(offset, Size)) [[unlikely]] {
      doubtful |= lane_bit(lane);
    }
  }
  return doubtful;
}

template <unsigned Size>
void scatter(const Target& target, LaneMask lanes, const u8* bytes) {
  Region& region = *target.region;
  u8* data = region.data();
  if (target.contiguous && lanes == kAllLanes) {
    std::memcpy(data + target.offsets[0], bytes, u64{kLanes} * Size);
    return region.mark_defined(target.offsets[0], u64{kLanes} * Size);
  }
  const Region::Bitmap defined = region.bitmap();
  for (const unsigned lane : EachLane(lanes)) {
    const u64 offset = target.offsets[lane];
    std::memcpy(data + offset, bytes + lane * Size, Size);
    defined.set(offset, Size);
  }
}

// The access has been reported, so what is out of bounds passes for defined. The part that is in
// bounds is real: a load that only passes the end may be accepted.
void load_stray(const RunningWarp& warp, const Target& target, unsigned size, Packet& packet) {
  const unsigned lane = first_lane(target.lanes);
  const u8 poison = warp.machine().settings.poison;
  for (unsigned i = 0; i < size; ++i) {
    const u64 offset = target.offsets[lane] + i;
    const bool is_inside = target.region != nullptr && offset < target.region->buffer.size;
    packet.bytes[lane * size + i] =
        is_inside ? target.region->inspect(offset, poison).value : poison;
  }
}

// For lanes whose address is undefined, which has been reported unless blocks are sampled, and
// those that read what a sampled launch never computed.
void load_nothing(const RunningWarp& warp, LaneMask lanes, unsigned size, Packet& packet) {
  for (const unsigned lane : EachLane(lanes)) {
    std::memset(&packet.bytes[lane * size], warp.machine().settings.poison, size);
    std::memset(&packet.undefined[lane * size], 0xff, size);
    packet.origins[lane].fill(0);
  }
  if (warp.grid().sampling) packet.tainted |= lanes;
}

// Copies and mbarriers store to shared memory a lane at a time, and lose nothing that way.
void note_lost_stores(RunningWarp& warp, Access access, LaneMask lanes) {
  if (lanes != warp.lanes && (lanes == 0 || access.space != ptx::Space::shared))
    warp.block().lost_a_store = true;
}

}  // namespace

void read_lane_bytes(RunningWarp& warp, Region& region, u64 offset, unsigned size, unsigned lane,
                     Packet& packet) {
  if (warp.grid().sampling && !warp.program().tags.has(ptx::Tag::compares_tile_padding) &&
      region.is_surely_unwritten(offset, size))
    return load_nothing(warp, lane_bit(lane), size, packet);
  Machine& machine = warp.machine();
  Origin unwritten = 0;
  packet.tainted &= ~lane_bit(lane);
  // Backwards, so that a word's origin is that of its first undefined byte.
  for (unsigned i = size; i-- > 0;) {
    Region::Byte byte = region.inspect(offset + i, machine.settings.poison);
    if (byte.undefined != 0 && region.buffer.space == ptx::Space::shared &&
        is_tile_padding(warp, byte)) {
      byte.undefined = 0;
    }
    packet.bytes[lane * size + i] = byte.value;
    packet.undefined[lane * size + i] = byte.undefined;
    if (byte.undefined == 0) continue;
    packet.tainted |= lane_bit(lane);
    if (byte.store == nullptr && unwritten == 0 && !warp.grid().sampling) {
      unwritten = machine.origins.unwritten(warp.instruction_at(warp.at), region.buffer);
    }
    packet.origins[lane][i / 4] = byte.store ? byte.store->origin : unwritten + offset + i;
  }
}

void write_lane_bytes(RunningWarp& warp, Region& region, u64 offset, unsigned size, unsigned lane,
                      const Packet& packet) {
  const bool is_tainted = has_lane(packet.tainted, lane);
  // Where undefined bytes came from is neither shared among host threads nor rolled back.
  if (is_tainted && warp.block().filter && region.buffer.space == ptx::Space::global &&
      (!warp.grid().sampling || region.on_host || region.has_undefined_stores()))
    throw Rerun::another_way;
  region.write(offset, {&packet.bytes[lane * size], size});
  if (is_tainted && warp.grid().sampling) return region.forget(offset, size);
  const u8* const undefined = &packet.undefined[lane * size];
  for (unsigned i = 0, end = 0; is_tainted && i < size; i = std::max(end, i + 1)) {
    if (undefined[i] == 0) continue;
    for (end = i + 1; end < size && end % 4 != 0 && (offset + end) % 4 != 0 && undefined[end] != 0;)
      ++end;
    region.mark_undefined(offset + i, {undefined + i, end - i},
                          {packet.origins[lane][i / 4], warp.instruction_at(warp.at),
                           warp.thread_index(lane), warp.block().id.index});
  }
}

void load(Warp& plain_warp, Access access, LaneMask lanes, const Addresses& addresses,
          Packet& packet) {
  RunningWarp& warp = running(plain_warp);
  packet.tainted = 0;
  load_nothing(warp, warp.lanes & ~lanes, access.size, packet);
  Target target;
  for (TargetFinder finder(warp, access, AccessKind::load, lanes, addresses);
       finder.next(target);) {
    if (target.stray) {
      load_stray(warp, target, access.size, packet);
    } else if (target.frame) {
      load_local(warp, target, access.size, packet);
    } else {
      if (warp.block().filter) admit(warp, access, AccessKind::load, target);
      const LaneMask doubtful = with_size(
          access.size, [&](auto size) { return gather<size>(target, packet.bytes.data()); });
      for (const unsigned lane : EachLane(doubtful)) {
        read_lane_bytes(warp, *target.region, target.offsets[lane], access.size, lane, packet);
      }
      announce_access(warp, access, AccessKind::load, target, 0, packet.bytes.data());
    }
  }
}

void store(Warp& plain_warp, Access access, LaneMask lanes, const Addresses& addresses,
           const Packet& packet) {
  RunningWarp& warp = running(plain_warp);
  note_lost_stores(warp, access, lanes);
  Target target;
  for (TargetFinder finder(warp, access, AccessKind::store, lanes, addresses);
       finder.next(target);) {
    if (target.stray) continue;
    if (target.frame) {
      store_local(warp, target, access.size, packet);
      continue;
    }
    if (warp.block().filter) admit(warp, access, AccessKind::store, target);
    announce_access(warp, access, AccessKind::store, target, target.lanes, packet.bytes.data());
    ++warp.grid().epoch;
    with_size(access.size, [&](auto size) {
      scatter<size>(target, target.lanes & ~packet.tainted, packet.bytes.data());
    });
    for (const unsigned lane : EachLane(target.lanes & packet.tainted)) {
      write_lane_bytes(warp, *target.region, target.offsets[lane], access.size, lane, packet);
    }
  }
}

void update(Warp& plain_warp, Access access, LaneMask lanes, const Addresses& addresses,
            Packet& before, const LaneUpdate& change) {
  RunningWarp& warp = running(plain_warp);
  note_lost_stores(warp, access, lanes);
  const unsigned size = access.size;
  before.tainted = 0;
  load_nothing(warp, warp.lanes & ~lanes, size, before);
  Packet after;
  Target target;
  for (TargetFinder finder(warp, access, AccessKind::atomic, lanes, addresses);
       finder.next(target);) {
    if (target.stray) {
      load_stray(warp, target, size, before);
      continue;
    }
    if (warp.block().filter) admit(warp, access, AccessKind::atomic, target);
    Region& region = *target.region;
    LaneMask wrote = 0;
    for (const unsigned lane : EachLane(target.lanes)) {
      read_lane_bytes(warp, region, target.offsets[lane], size, lane, before);
      u8* bytes = &after.bytes[lane * size];
      std::memcpy(bytes, &before.bytes[lane * size], size);
      if (!change(lane, region.buffer.space, after)) continue;
      wrote |= lane_bit(lane);
      if (std::memcmp(bytes, &before.bytes[lane * size], size) != 0) ++warp.grid().epoch;
      write_lane_bytes(warp, region, target.offsets[lane], size, lane, after);
    }
    announce_access(warp, access, AccessKind::atomic, target, wrote, after.bytes.data(),
                    before.bytes.data());
  }
}

Value load_one(Warp& warp, unsigned lane, Address address, unsigned size) {
  Addresses addresses;
  addresses.fill(address);
  Packet packet;
  load(warp, Access{.size = static_cast<u8>(size)}, lane_bit(lane), addresses, packet);
  return packet.get(size, lane, 0, size);
}

}  // namespace assay::emulator
