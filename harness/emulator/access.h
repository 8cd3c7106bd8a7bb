#pragma once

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
};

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

// base + offset in each lane. Reports an undefined base, and returns the lanes that may go ahead.
LaneMask compute_addresses(Warp& warp, Reg base, u64 offset, Addresses& addresses);

// A lane whose access is faulty is reported. If the launch can go on, it loads poison or stores
// nothing.
void load(Warp& warp, Access access, LaneMask lanes, const Addresses& addresses, Packet& packet);
void store(Warp& warp, Access access, LaneMask lanes, const Addresses& addresses,
           const Packet& packet);

// What an atomic leaves in memory. `c` is 0 unless it has a second operand.
using AtomicUpdate = u64 (*)(u64 old, u64 b, u64 c, ptx::Space space);

// Decodes the rest of an atom or red whose operation and type are taken: ordering, scope, space and
// operands. `bits` is the width of one element; .v2, .v4 and .v8 update each element in turn.
void decode_atomic(Decoder& decoder, AtomicUpdate update, unsigned bits);

// One lane's load of up to 8 bytes at a generic address.
Value load_one(Warp& warp, unsigned lane, Address address, unsigned size);

}  // namespace assay::emulator
