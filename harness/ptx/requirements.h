#pragma once

#include <string>
#include <vector>

#include "harness/ptx/module.h"

namespace assay::ptx {

struct MissingInstruction {
  std::string mnemonic;  // "shf.l.wrap.b32"
  int needs = 0;         // the first capability that has it
  SourceLine source;
};

// The instructions that the source asked for, by inline asm or an intrinsic, and that a capability
// lacks: one entry for each mnemonic and line. What the compiler chose by itself does not count,
// since the compiler of that capability would have chosen otherwise.
std::vector<MissingInstruction> missing_instructions(const Module& module, int capability);

}  // namespace assay::ptx
