#pragma once

#include <span>

#include "harness/symbolic/memory.h"
#include "harness/symbolic/ordering.h"

namespace assay::symbolic {

// Each records one thread's access to bytes of a page, and throws Refusal if what the access sees
// or leaves could depend on the schedule.
struct Conflicts {
  Memory& memory;
  const Ordering& ordering;
  Memory::Page& page;
  unsigned thread;

  void read(Address address, std::size_t bytes, bool is_read_only) const;
  // `cells` is empty if the store may not happen, or if it depends on what was there.
  void write(Address address, std::size_t bytes, std::span<const Cell> cells) const;
  void reduce(Address address, std::size_t bytes, std::uint16_t reduction) const;

 private:
  const Stamp& seen(Memory::Use use, Address address) const;
  void require_over(Memory::Use use, Address address) const;
};

}  // namespace assay::symbolic
