#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>

#include "harness/emulator/machine.h"

namespace assay::emulator {

// A timing loop makes one long launch again and again, on the same memory. Once two runs from the
// very same bytes have found nothing and left the same bytes, further ones are given that result.
class RepeatedLaunches {
 public:
  explicit RepeatedLaunches(Machine& machine) : machine_(machine) {}

  Footprint launch(const Launch& launch, const std::function<Footprint()>& run);
  // A repeated launch puts off its writes, since the next may replace them. This makes them, and
  // must come before any other use of the device's memory.
  void write_results();
  // For when anything but memory has changed what a launch would do.
  void forget();
  // For a launch that may write anywhere.
  void forget_digests();

 private:
  using Digests = std::map<Address, Region::Digest>;  // of every live region

  struct History {
    u64 instructions = 0;
    Digests before, after;
    bool is_settled = false;
    std::list<Region> changed;  // as it leaves them
    Footprint footprint;
  };

  struct Unwritten {
    Region::Digest present;  // of the bytes that the region still holds
    Region* result = nullptr;
  };

  std::optional<Digests> digests();
  u64 side_effects() const;
  void settle(History& history, const Footprint& footprint);
  Footprint repeat(History& history);

  Machine& machine_;
  std::map<Bytes, History> histories_;
  std::map<Region*, Unwritten> unwritten_;
  u64 bytes_kept_ = 0;
  bool has_digests_ = false;
};

}  // namespace assay::emulator
