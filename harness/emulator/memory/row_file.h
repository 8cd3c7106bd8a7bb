#pragma once

#include <vector>

#include "harness/emulator/memory/lazy_array.h"
#include "harness/emulator/op.h"

namespace assay::emulator {

// A warp's registers, or its local memory. Code that meets only defined values touches just the
// values and one mask a register; the rest is not even backed until it is needed.
class RowFile {
 public:
  // Makes room for so many rows, keeping what the present ones hold.
  void reserve(std::size_t count);

  Row* rows() { return values_.data(); }
  const Row* rows() const { return values_.data(); }
  // Lanes that may have undefined bits. A 64-bit register has one mask, at its low row.
  LaneMask* tainted() { return tainted_.data(); }
  LaneMask tainted(u32 row) const { return tainted_[row]; }
  // For Steps to clear in place of those, when the caller works them out itself.
  LaneMask* unread_masks() { return unread_masks_.data(); }
  // These two mean something in tainted lanes alone.
  Row* undefined() { return undefined_.data(); }
  PerLane<Origin>& origins(u32 row) { return origins_[row]; }

  u64 bits(Reg reg, unsigned lane) const { return join(&values_[reg.row], reg, lane); }

  Value get(Reg reg, unsigned lane) const {
    if (!has_lane(tainted_[reg.row], lane)) return {bits(reg, lane)};
    return {bits(reg, lane), join(&undefined_[reg.row], reg, lane), origins_[reg.row][lane]};
  }

  void set(Reg reg, unsigned lane, const Value& value) {
    split(&values_[reg.row], reg, lane, value.bits);
    if (value.undefined == 0) {
      tainted_[reg.row] &= ~lane_bit(lane);
    } else {
      set_undefined(reg, lane, value.undefined, value.origin);
    }
  }

  void set_undefined(Reg reg, unsigned lane, u64 undefined, Origin origin) {
    tainted_[reg.row] |= lane_bit(lane);
    split(&undefined_[reg.row], reg, lane, undefined);
    origins_[reg.row][lane] = origin;
  }

  // In whichever lanes are tainted.
  void undefine_every_bit(Reg reg) {
    undefined_[reg.row].fill(~u32{0});
    if (reg.wide()) undefined_[reg.row + 1].fill(~u32{0});
  }

  // The same defined value in each of the lanes.
  void fill(Reg reg, LaneMask lanes, u64 bits);

  static u64 join(const Row* rows, Reg reg, unsigned lane) {
    return reg.wide() ? rows[0][lane] | u64{rows[1][lane]} << 32
                      : rows[0][lane] & low_bits(reg.bits);
  }

  static void split(Row* rows, Reg reg, unsigned lane, u64 bits) {
    rows[0][lane] = static_cast<u32>(bits);
    if (reg.wide()) rows[1][lane] = static_cast<u32>(bits >> 32);
  }

 private:
  LazyArray<Row> values_, undefined_;
  LazyArray<PerLane<Origin>> origins_;
  std::vector<LaneMask> tainted_, unread_masks_;
};

}  // namespace assay::emulator
