#pragma once

#include <deque>
#include <map>
#include <string>

#include "harness/emulator/memory/layout.h"
#include "harness/emulator/memory/region.h"

namespace assay::emulator {

// Allocations, modules' variables and mapped host memory. A device address is never used twice.
class GlobalMemory {
 public:
  // Null if the host cannot back it.
  Region* allocate(u64 size, const std::string& name, ptx::Space space);
  Region& map_host(void* memory, u64 size, const std::string& name);
  void release(Region& region);

  // The live region that holds an address, or starts there.
  Region* find(Address address) const;
  // The region, live or released, that a stray address was most likely meant for.
  Region* nearest(Address address) const;

  u64 bytes_in_use() const { return bytes_in_use_; }
  // The host may have written to mapped memory without our knowing.
  void define_host_memory();

 private:
  using Regions = std::map<Address, Region*>;

  Region& add(u64 size, const std::string& name, ptx::Space space, Address start, u8* host_memory);

  std::deque<Region> regions_;
  Regions live_, released_;
  Address next_ = kGlobalBegin;
  u64 bytes_in_use_ = 0;
};

}  // namespace assay::emulator
