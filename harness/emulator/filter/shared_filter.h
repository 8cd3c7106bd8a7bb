#pragma once

#include <vector>

#include "harness/emulator/filter/row_kernels.h"
#include "harness/emulator/filter/stamps.h"
#include "harness/emulator/filter/warp_access.h"

namespace assay::emulator {

// The conflict filter for one shared array of one block.
class SharedFilter {
 public:
  SharedFilter(u64 bytes, bool notes_every_read)
      : bytes_(bytes), most_reads_noted_(notes_every_read ? SIZE_MAX : kManyReads) {}

  // Throws Rerun.
  void admit(const WarpAccess& access, const Horizon& horizon) {
    // Between two barriers most arrays are only read, or only counted in.
    const unsigned kind = bit_of(access.kind);
    if ((kinds_ | kind) != kind || access.kind == WarpAccess::Kind::write ||
        noted_count_ == noted_room_ || horizon.met != nullptr ||
        (access.kind == WarpAccess::Kind::atomic && access.size != atomic_size_)) {
      return check(access, horizon);
    }
    kinds_ = kind;
    Noted& noted = noted_[noted_count_++];
    kRowKernels.copy(&access.offsets, &noted.offsets);
    noted.rest = {horizon, access.lanes, access.size, access.contiguous};
  }

  // After so many reads, hardly any kernel writes the array before a barrier. If this gives true,
  // the caller makes a read of which the filter hears no more.
  bool overlooks_read() {
    if (noted_count_ < most_reads_noted_ || kinds_ != bit_of(WarpAccess::Kind::read)) return false;
    return has_overlooked_ = true;
  }
  // Where to put the offsets of a whole warp's read of words, or null if admit() must see it.
  Row* room_for_read(const Horizon& horizon) {
    const bool has_room = kinds_ <= bit_of(WarpAccess::Kind::read) && noted_count_ != noted_room_;
    return has_room && horizon.met == nullptr ? &noted_[noted_count_].offsets : nullptr;
  }
  void note_read(const Horizon& horizon, bool contiguous) {
    kinds_ = bit_of(WarpAccess::Kind::read);
    noted_[noted_count_++].rest = {horizon, kAllLanes, 4, contiguous};
  }

  void pass_barrier() {
    kinds_ = noted_count_ = 0;
    has_overlooked_ = false;
  }
  void clear_stamps();

 private:
  static constexpr std::size_t kManyReads = 96;

  struct Noted {
    struct Rest {
      Horizon horizon;
      LaneMask lanes;
      u32 size;
      bool contiguous;
    };
    Row offsets;
    Rest rest;
  };

  static constexpr unsigned bit_of(WarpAccess::Kind kind) {
    return 1U << static_cast<unsigned>(kind);
  }

  void check(const WarpAccess& access, const Horizon& horizon);
  void stamp(WarpAccess::Kind kind, const PerLane<u32>& offsets, const Noted::Rest& rest);
  void narrow_cells(unsigned shift);

  u64 bytes_;
  std::size_t most_reads_noted_;
  bool has_overlooked_ = false;
  unsigned kinds_ = 0;  // since the barrier
  u32 atomic_size_ = 0;
  // Accesses of one kind, which get their stamps only if another kind follows.
  std::vector<Noted> noted_;
  std::size_t noted_count_ = 0, noted_room_ = 0;
  unsigned shift_ = 6;                       // a cell is as wide as the narrowest access
  std::array<std::vector<Stamp>, 3> cells_;  // by kind
};

}  // namespace assay::emulator
