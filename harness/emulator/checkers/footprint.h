#pragma once

#include <array>
#include <map>

#include "harness/emulator/lanes.h"

namespace assay::emulator {

// Records the global memory that a launch touches, with one bit a byte.
class FootprintRecorder : public Observer {
 public:
  void accessed(const MemoryEvent& access) override;
  Footprint footprint() const;

 private:
  class ByteSet {
   public:
    void add(Address address, u64 size);
    std::vector<AddressRange> ranges() const;

   private:
    static constexpr u64 kPageBytes = 4096;
    using Page = std::array<u64, kPageBytes / 64>;
    struct Recent {
      u64 number = 0;
      Page* page = nullptr;
    };
    std::map<u64, Page> pages_;
    std::array<Recent, 1021> recent_;  // a prime, so that lanes a round stride apart do not clash
  };

  ByteSet read_, written_, updated_;
};

}  // namespace assay::emulator
