#pragma once

#include <cstring>
#include <functional>

#include "harness/emulator/decoder.h"
#include "harness/emulator/warp.h"

// Loads and stores for handlers: checked, followed for definedness and announced to observers.
namespace assay::emulator {

inline constexpr unsigned kMaxAccessBytes = 32;

struct Access {
  ptx::Space space = ptx::Space::generic;
  u8 size = 4;  // bytes a lane: a power of two up to 32, and the alignment that is required
  Order order : 4 = Order::weak;
  Scope scope : 4 = Scope::system;
  bool non_coherent : 1 = false;
  bool reduction : 1 = false;
  bool frees : 1 = false;
  u8 unused : 5 = 0;  // so that it has no padding, and can be an op's mode
};

inline bool may_signal(Access access) {
  return access.order > Order::cached_globally &&
         (access.space == ptx::Space::global || access.space == ptx::Space::generic);
}

// Whether a load fills its registers with whole words, and has no bits to extend.
inline bool has_whole_outputs(const Op& op) {
  return op.result_bits >= 32 &&
         std::ranges::all_of(op.out, [&](Reg out) { return out.bits == op.result_bits; });
}

using Addresses = PerLane<u64>;

// The bytes that each lane loads or stores. Lane i's are at i * Access::size.
struct Packet {
  alignas(64) std::array<u8, kLanes * kMaxAccessBytes> bytes;
  LaneMask tainted = 0;  // lanes with undefined bits; the rest mean nothing for other lanes
  std::array<u8, kLanes * kMaxAccessBytes> undefined;
  PerLane<std::array<Origin, kMaxAccessBytes / 4>> origins;  // for each word of a lane

  // `count` bytes, at most 8, from `offset` in the lane's `size`.
  Value get(unsigned size, unsigned lane, unsigned offset, unsigned count) const;
  void set(unsigned size, unsigned lane, unsigned offset, unsigned count, const Value& value);
};

// Inline, so that a constant count makes a plain load or store.
inline Value Packet::get(unsigned size, unsigned lane, unsigned offset, unsigned count) const {
  Value value;
  std::memcpy(&value.bits, &bytes[lane * size + offset], count);
  if (!has_lane(tainted, lane)) return value;
  std::memcpy(&value.undefined, &undefined[lane * size + offset], count);
  if (value.undefined != 0) {
    value.origin = origins[lane][(offset + std::countr_zero(value.undefined) / 8) / 4];
  }
  return value;
}

inline void Packet::set(unsigned size, unsigned lane, unsigned offset, unsigned count,
                        const Value& value) {
  std::memcpy(&bytes[lane * size + offset], &value.bits, count);
  const bool is_undefined = (value.undefined & low_bits(8 * count)) != 0;
  if (is_undefined && !has_lane(tainted, lane)) {
    tainted |= lane_bit(lane);
    std::memset(&undefined[lane * size], 0, size);
  }
  if (has_lane(tainted, lane))
    std::memcpy(&undefined[lane * size + offset], &value.undefined, count);
  if (is_undefined) {
    origins[lane][offset / 4] = origins[lane][(offset + count - 1) / 4] = value.origin;
  }
}

// base + offset in each lane. Reports an undefined base, and returns the lanes that may go ahead.
LaneMask compute_addresses(Warp& warp, Reg base, u64 offset, Addresses& addresses);

// A lane whose access is faulty is reported. If the launch can go on, it loads poison or stores
// nothing.
void load(Warp& warp, Access access, LaneMask lanes, const Addresses& addresses, Packet& packet);
void store(Warp& warp, Access access, LaneMask lanes, const Addresses& addresses,
           const Packet& packet);

// Puts what was loaded in the registers of an op that has_whole_outputs().
void write_whole_outputs(Warp& warp, const Op& op, const Packet& packet, unsigned size);

// Sets one lane's bytes in `after` and returns true, or returns false to leave memory as it is.
using LaneUpdate = std::function<bool(unsigned lane, ptx::Space space, Packet& after)>;

// An atomic access. Lanes take turns: each one's bytes are read into `before`, and then changed.
void update(Warp& warp, Access access, LaneMask lanes, const Addresses& addresses, Packet& before,
            const LaneUpdate& change);

// Generic if the instruction names no state space.
ptx::Space take_space(Decoder& decoder);
std::optional<Order> take_order(Decoder& decoder);
std::optional<Scope> take_scope(Decoder& decoder);

// An op that loads or stores one register in local memory.
Op local_transfer(AddressOperand place, Reg reg, bool stores);

// An op that gives back what the running call took with alloca.
Op release_alloca_op();

// Decodes the rest of an atom or red whose operation and type are taken: ordering, scope, space and
// operands. `bits` is the width of one element; .v2, .v4 and .v8 update each element in turn.
void decode_atomic(Decoder& decoder, AtomicUpdate update, unsigned bits);

// One lane's load of up to 8 bytes at a generic address.
Value load_one(Warp& warp, unsigned lane, Address address, unsigned size);

}  // namespace assay::emulator
