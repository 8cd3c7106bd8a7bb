#pragma once

#include <cstdint>
#include <map>

#include "harness/observers/block_order.h"

namespace assay::observers {

// The clocks that strong writes have left in memory, for whoever reads what they wrote.
class FlagTable {
 public:
  bool empty() const { return flags_.empty(); }
  void clear() { flags_.clear(); }

  Clock read(const emulator::MemoryEvent& event, unsigned lane) const;
  // An atomic adds to what its predecessors released. A store starts afresh.
  void write(const emulator::MemoryEvent& event, unsigned lane, const Clock& clock);

 private:
  struct Flag {
    std::uint32_t size = 0;
    Clock clock;
  };
  std::map<std::uint64_t, Flag> flags_;
};

// Carries order from thread to thread through one atomic, volatile or relaxed access.
struct FlagExchange {
  const emulator::MemoryEvent& event;
  bool reaches_device;
  BlockOrder& order;
  FlagTable& block_flags;
  FlagTable& device_flags;

  void acquire(unsigned lane) const;
  void release(unsigned lane) const;
};

// What flags would have told each block if a fence had stood before them. Volatile accesses do not
// race by themselves, so this is how to tell that one was meant to come first.
class Announcements {
 public:
  void clear() { flags_.clear(); }
  void hear(const emulator::MemoryEvent& event, Clock& announced) const;
  void announce(const emulator::MemoryEvent& event, BlockOrder& order, Clock announced);

 private:
  FlagTable flags_;
};

}  // namespace assay::observers
