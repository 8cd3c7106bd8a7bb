#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/ptx/module.h"

namespace assay::ptx {

inline constexpr auto kMutationKinds =
    std::to_array<std::string_view>({"constant", "operator", "comparison", "shift", "address",
                                     "predicate", "barrier", "fence", "store", "atomic"});

// One fault, planted in one instruction.
struct Mutation {
  std::string_view kind;
  std::uint32_t instruction = 0;  // in Module::instructions
  std::string replacement;        // on one line; empty to remove the instruction
};

// Every mutation of a module, function by function, but none that is plainly an identity.
// In `lockstep` a warp's own barrier does nothing, so its removal is one of those.
std::vector<Mutation> list_mutations(const Module& module, bool lockstep);

// The module's text with that one change.
std::string mutated_text(const Module& module, const Mutation& mutation);

}  // namespace assay::ptx
