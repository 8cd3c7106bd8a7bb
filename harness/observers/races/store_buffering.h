#pragma once

#include <map>
#include <memory_resource>
#include <vector>

#include "harness/observers/races/conflicts.h"

namespace assay::observers {

// In Dekker's lock and its kin, each thread raises its own flag, tests the other's, and lowers its
// own when done. Unless a sequentially consistent fence stands between the store and the load, both
// may find the other's flag low. Loads here give the latest value, so the shape has to tell.
class StoreBuffering {
 public:
  void begin_block(std::uint32_t slot);
  void end_launch() { entries_.clear(); }

  void load(const emulator::MemoryEvent& event, const Access& access);
  // `releases` if the store can hand data on, as the end of a critical section must.
  void store(const emulator::MemoryEvent& event, const Access& access, bool releases,
             ConflictLog& log);
  void fence(const emulator::FenceEvent& fence);

 private:
  struct Test {
    Word word = 0;
    const emulator::Buffer* buffer = nullptr;
    std::uint64_t offset = 0;
    LaneAccess raise, load;
    Access::Reach fence = Access::Reach::none;  // between the two
    bool found_low = false;                     // the last time
  };
  struct Raised {
    Word word = 0;
    LaneAccess store;
    Access::Reach fence = Access::Reach::none;  // since
    std::pmr::vector<Word> answers;             // flags that the thread had seen raised
    std::pmr::vector<Test> tests;
  };
  struct Thread {
    std::vector<Word> seen_raised;
    std::vector<Raised> raised;
  };

  Thread& thread_of(const emulator::WarpEvent& event, unsigned lane);
  void lower(const Raised& flag, bool is_shared, ConflictLog& log);

  std::pmr::unsynchronized_pool_resource lists_;
  std::vector<std::vector<Thread>> blocks_;  // by slot
  // By the block of flags in shared memory, the flag that was raised, and the one that was tested.
  std::map<std::tuple<std::uint32_t, Word, Word>, Test> entries_;
};

}  // namespace assay::observers
