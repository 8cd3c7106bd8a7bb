#pragma once

#include <cstdint>
#include <map>

#include "harness/observers/races/dependence.h"

namespace assay::observers {

// What becomes of a value that was read from memory, in order of how well it bears being stale.
enum class ValueUse : std::uint8_t {
  update,   // it is written back, or decides by its size whether another is
  data,     // it is stored, or is part of an address
  mailbox,  // it is tested, and is data too
  bound,    // it is compared for size, or not used
  guess,    // a compare-and-swap checks it
  flag,     // it is tested, and nothing else
  awaited,  // it decides whether a loop reads it again
};

// Follows the result of a load or atomic along any path: through registers, calls, local memory and
// single shared variables.
class ValueFlow {
 public:
  explicit ValueFlow(const ptx::Module& module) : module_(module) {}

  // `source` is an index in the module. It may be the call of a function that reads. For a volatile
  // store, this is the use that its function's loads make of the same address.
  ValueUse use_of(std::uint32_t source);
  bool is_read(std::uint32_t source);
  // The stores and shuffles that take a value from this load, or from any shuffle of its function.
  std::set<std::uint32_t> dependents(std::uint32_t load);
  std::set<std::uint32_t> dependents_of_shuffles(std::uint32_t member);

 private:
  struct Evidence {
    bool awaited = false, tested = false, compared = false, guessed = false;
    bool stored = false, written_back = false, combined = false;
    bool loop_stores = false;  // the loop that it steers does more than wait
    bool lost = false;         // it went where it cannot be followed

    ValueUse use() const;
    void add(const Evidence& other);
  };
  // What a function does with an argument.
  struct Passage {
    Evidence evidence;
    std::set<bool> returned;  // whether as the outcome of a test
  };
  class Walk;

  ValueUse use_of_stored_word(std::uint32_t store);
  const DefUse& def_use(const ptx::Function& function);
  const ptx::Function& function_at(std::uint32_t index) const;
  const Indices& calls_of(const ptx::Function& callee);
  bool may_be_local(const ptx::Function& function, const ptx::Variable& base, unsigned depth);
  bool is_retried(std::uint32_t load);

  const ptx::Module& module_;
  std::map<const ptx::Function*, DefUse> def_uses_;
  std::map<const ptx::Function*, Indices> calls_;
  // By function, parameter, whether that is an outcome, and depth.
  std::map<std::tuple<const ptx::Function*, std::size_t, bool, unsigned>, Passage> passages_;
};

}  // namespace assay::observers
