#pragma once

#include <map>
#include <string>

#include "harness/runtime/memory.h"
#include "harness/runtime/streams.h"

namespace assay::runtime {

// Catches host code touching pinned or managed memory that queued work may still be using, by
// taking away its access to those pages until it has waited.
class HostWatch {
 public:
  HostWatch(const Memory& memory, Streams& streams) : memory_(memory), streams_(streams) {}

  void arm();
  void lift();
  // Whether the fault was one of ours. If so, the access can now be tried again.
  bool handle_fault(Address address, const std::string& line);

 private:
  void protect(const std::vector<AddressRange>& ranges, int protection);

  const Memory& memory_;
  Streams& streams_;
  struct Guarded {
    AddressRange pages;
    int protection = 0;
  };
  std::vector<Guarded> guarded_;  // where they overlap, the later holds
};

}  // namespace assay::runtime
