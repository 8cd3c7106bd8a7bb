#pragma once

#include "harness/emulator/memory/region.h"

namespace assay::emulator {

// What one instruction's lanes touch in one region. It is in bounds and aligned.
struct WarpAccess {
  // The first three are those of AccessKind.
  enum class Kind : u8 { read, write, atomic, read_only_cache };

  Row offsets;  // from `base`; lanes that take no part repeat one that does
  Region* region = nullptr;
  u64 base = 0;  // a multiple of kWindow
  u64 end = 0;   // past the last byte, from the region's start
  LaneMask lanes = 0;
  u32 size = 0;
  Kind kind = Kind::read;
  bool contiguous = false;  // all 32 lanes, side by side

  static constexpr u64 kWindow = u64{1} << 31;
};

}  // namespace assay::emulator
