#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "harness/emulator/observer.h"
#include "harness/ptx/module.h"

namespace assay::observers {

// What the text of the loaded modules says about an instruction. One execution cannot tell a flag
// that happened to be ready from data that happened to arrive in time; the use of the value can.
class Program {
 public:
  using Id = emulator::InstructionId;

  void add(const ptx::Module& module, Id first);

  // Whether its kernel may order threads by more than whole barriers and whole-warp syncs.
  bool orders_finely(Id id) const { return id < facts_.size() && facts_[id].orders_finely; }
  // An atomic whose result nothing reads tells its thread nothing.
  bool discards_result(Id id) const { return id < facts_.size() && facts_[id].discards_result; }
  // Whether its kernel has both volatile data, and a flag that could tell when to load it.
  bool may_signal(Id id) const { return id < facts_.size() && facts_[id].may_signal; }
  bool is_volatile(Id id) const { return id < facts_.size() && facts_[id].is_volatile; }
  // The barrier of cooperative groups' large tiles has one lane acquire, and tells the rest with a
  // shuffle. PTX promises no order from that; the toolkit may rely on it, and users' code may not.
  bool relays_acquire(Id id) const { return id < facts_.size() && facts_[id].relays_acquire; }
  // Likewise, these count on a vote or a match to keep a warp together, for memory that only the
  // toolkit touches: the scratch of such tiles, and the barriers that a cuda::pipeline ends.
  bool uses_tile_scratch(Id id) const { return id < facts_.size() && facts_[id].uses_tile_scratch; }
  bool ends_pipeline(Id id) const { return id < facts_.size() && facts_[id].ends_pipeline; }

  // Whether a volatile load's value goes on to be stored, and is not what a loop waits for.
  bool loads_data(Id id) { return is_volatile(id) && use_of(id).is_data; }
  // Whether a load's value is the guess that a compare-and-swap then checks.
  bool loads_guess(Id id) { return use_of(id).is_guess; }

 private:
  struct Facts {
    bool orders_finely : 1 = false;
    bool discards_result : 1 = false;
    bool may_signal : 1 = false;
    bool is_volatile : 1 = false;
    bool relays_acquire : 1 = false;
    bool uses_tile_scratch : 1 = false;
    bool ends_pipeline : 1 = false;
  };
  struct Use {
    bool is_data = false, is_guess = false;
  };
  struct Loaded {
    const ptx::Module* module;
    Id first;
  };
  const Use& use_of(Id id);

  std::vector<Loaded> modules_;
  std::vector<Facts> facts_;  // by id
  std::unordered_map<Id, Use> uses_;
};

}  // namespace assay::observers
