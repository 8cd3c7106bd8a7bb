#pragma once

#include <array>
#include <memory_resource>
#include <optional>
#include <unordered_map>
#include <vector>

#include "harness/observers/races/conflicts.h"
#include "harness/observers/races/value_flow.h"

namespace assay::observers {

// Volatile orders nothing, but it makes a word fit to be a flag. The read that shows a word to be
// one may come at any time in the launch, so conflicts between volatile accesses wait for its end.
class VolatileWords {
 public:
  void note_use(const emulator::MemoryEvent& event, LaneMask lanes, ValueUse use);
  void add(Word word, const Conflict& conflict);
  void end_launch(ConflictLog& log);

 private:
  // By word, for each that has been read as a flag or has had a conflict.
  struct Facts {
    bool is_flag = false;
    bool carries_data = false;  // its value may be loaded as data too
    // The first between two writes, and the first with a load, in conflicts_.
    std::array<std::optional<std::uint32_t>, 2> conflicts;

    bool excuses(bool has_load) const { return is_flag && (!has_load || carries_data); }
  };
  std::pmr::unsynchronized_pool_resource nodes_;
  std::pmr::unordered_map<Word, Facts> words_{&nodes_};
  std::vector<Conflict> conflicts_;
};

// Threads that share memory have a barrier at hand, so there a value that is tested and then used,
// with no wait for it, is data that lacks one.
inline bool is_data(ValueUse use, ptx::Space space) {
  return use <= (space == ptx::Space::shared ? ValueUse::mailbox : ValueUse::data);
}

}  // namespace assay::observers
