#pragma once

#include <array>
#include <unordered_map>

#include "harness/emulator/filter/warp_access.h"
#include "harness/emulator/lanes.h"

namespace assay::emulator {

// Records the global memory that a launch touches, with one bit a byte.
class FootprintRecorder : public Observer {
 public:
  void accessed(const MemoryEvent& access) override;
  void add(const WarpAccess& access);
  void add(const FootprintRecorder& other);
  Footprint footprint() const;

 private:
  class ByteSet {
   public:
    void add(Address address, u64 size);
    void add(const ByteSet& other);
    template <class Offset>
    void add_lanes(Address base, const Offset* offsets, LaneMask lanes, u64 size, bool contiguous);
    std::vector<AddressRange> ranges() const;

   private:
    static constexpr u64 kPageBytes = 4096;
    using Page = std::array<u64, kPageBytes / 64>;
    struct Recent {
      u64 number = 0;
      Page* page = nullptr;
    };
    std::unordered_map<u64, Page> pages_;
    std::array<Recent, 1021> recent_;  // a prime, so that lanes a round stride apart do not clash
  };

  std::array<ByteSet, 3> sets_;  // by AccessKind
};

}  // namespace assay::emulator
