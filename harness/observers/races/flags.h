#pragma once

#include <cstdint>
#include <map>
#include <memory_resource>

#include "harness/observers/races/block_order.h"

namespace assay::observers {

// The clocks that strong writes have left in memory, for whoever reads what they wrote.
class FlagTable {
 public:
  bool empty() const { return flags_.empty(); }
  void clear() { flags_.clear(); }

  Clock read(const emulator::MemoryEvent& event, unsigned lane) const;
  // An atomic adds to what its predecessors released. A store starts afresh, except that it keeps
  // what its own thread last released there.
  void write(const emulator::MemoryEvent& event, unsigned lane, const Clock& clock);

 private:
  struct Flag {
    std::uint32_t size = 0;
    Clock clock;
    std::uint64_t releaser = 0;  // a thread of the grid
    Clock released;
  };

  void arrive_at_grid_barrier(const emulator::MemoryEvent& event, unsigned lane,
                              const Clock& clock);

  std::pmr::unsynchronized_pool_resource nodes_;
  std::pmr::map<Word, Flag> flags_{&nodes_};
};

// Carries order from thread to thread through one atomic, volatile or relaxed access.
struct FlagExchange {
  const emulator::MemoryEvent& event;
  bool reaches_device;
  bool acquires;  // by itself, with no fence after it
  BlockOrder& order;
  FlagTable& block_flags;
  FlagTable& device_flags;

  void acquire(unsigned lane) const;
  void release(unsigned lane) const;

  // The two halves, for order that is kept elsewhere.
  void learn(unsigned lane, const Released& released) const;
  Released released_by(unsigned lane) const;
};

}  // namespace assay::observers
