#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

#include "harness/observers/access.h"

namespace assay::observers {

// Between two barriers, most shared arrays are only read or only written. Loads from an array that
// nothing has written since the last barrier are therefore just noted, and enter the shadow only if
// a write follows. That is exact where all order comes from whole barriers and whole-warp syncs.
class DeferredLoads {
 public:
  // Gives false if the load must be checked now.
  bool defer(const emulator::MemoryEvent& event, const Access& access) {
    const std::size_t array = event.buffer->id % kArrays;
    if (written_[array] || loads_.size() == kMostLoads) return false;
    read_[array] = true;
    loads_.emplace_back(event, access);
    return true;
  }

  // Calls check(event, access) for the loads that this write could race with.
  template <class Check>
  void before_write(const emulator::Buffer& buffer, Check check) {
    written_[buffer.id % kArrays] = true;
    if (!read_[buffer.id % kArrays]) return;
    for (const Load& load : loads_) {
      std::array<std::uint64_t, kLanes> offsets;
      std::copy(load.offsets.begin(), load.offsets.end(), offsets.begin());
      emulator::MemoryEvent event{{.warp = load.access.warp, .lanes = load.lanes},
                                  load.buffer,
                                  offsets.data(),
                                  load.access.size};
      event.contiguous = load.contiguous;
      check(event, load.access);
    }
    loads_.clear();
    read_.reset();
  }

  void forget() {
    loads_.clear();
    read_.reset();
    written_.reset();
  }

 private:
  static constexpr std::size_t kArrays = 64;  // more than these share the marks, which is safe
  static constexpr std::size_t kMostLoads = std::size_t{1} << 15;

  struct Load {
    Load(const emulator::MemoryEvent& event, const Access& its_access)
        : access(its_access),
          buffer(event.buffer),
          lanes(event.lanes),
          contiguous(event.contiguous) {
      std::copy_n(event.offsets, kLanes, offsets.begin());
    }
    Access access;
    const emulator::Buffer* buffer;
    LaneMask lanes;
    bool contiguous;
    std::array<std::uint32_t, kLanes> offsets;
  };

  std::vector<Load> loads_;
  std::bitset<kArrays> read_, written_;
};

}  // namespace assay::observers
