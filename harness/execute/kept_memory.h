#pragma once

#include <functional>
#include <map>
#include <vector>

#include "harness/contracts/contract.h"
#include "harness/model/protocol.h"

namespace assay {

// Memory that an entry point keeps from a larger call has room to spare, which hides an overrun.
// This finds the cases that may have had such room, and has them called again without it.
class KeptMemory {
 public:
  KeptMemory(const Contract& contract, const std::vector<Case>& cases)
      : contract_(contract), cases_(cases) {}

  // Told after every call and every load what is still allocated.
  void note(const Sizes& call, const std::vector<KeptAllocation>& kept);
  std::size_t allocations() const { return made_for_.size(); }
  // The last call was of this case, in its own turn, and it passed.
  void note_pass(std::size_t index);

  // Calls a case, if `reloads` as the first of newly loaded host code. False ends the calls.
  using CallAgain = std::function<bool(std::size_t index, bool reloads)>;
  void call_again(const CallAgain& call) const;

 private:
  struct Origin {
    Sizes call;
    std::uint64_t bytes = 0;
  };
  struct Pass {
    std::size_t index = 0;
    std::vector<std::uint64_t> bytes;
    bool may_have_had_room = false;
  };

  bool needs_as_much(const Sizes& call, const Sizes& earlier) const;
  bool may_have_room(const Sizes& call) const;
  std::vector<std::uint64_t> bytes() const;
  std::vector<const Pass*> first_to_grow() const;

  const Contract& contract_;
  const std::vector<Case>& cases_;
  std::map<std::uint64_t, Origin> made_for_;  // by serial number
  std::vector<Pass> passes_;
};

}  // namespace assay
