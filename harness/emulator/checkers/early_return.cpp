#include "harness/emulator/checkers/early_return.h"

#include <fstream>

namespace assay::emulator {

bool may_be_early_return(const RunningWarp& warp, Position skipped) {
  while (skipped.context->parent != nullptr) {
    skipped = {skipped.context->parent, skipped.context->call};
  }
  const Program& program = warp.program();
  const Modules& modules = warp.machine().modules;
  const InstructionId instruction = program.ops[skipped.pc].instruction;
  const Site head = modules.site(program.first_instruction);
  const Site site = modules.site(instruction);
  if (modules.is_unoptimised(instruction) || site.chain.empty()) return false;
  const ptx::SourceLine& last = site.chain.back();
  const int first_line = head.chain.empty() ? 0 : head.chain.back().line;
  std::ifstream source(last.file);
  std::string text;
  for (int line = 1; line < last.line && std::getline(source, text); ++line) {
    if (line >= first_line && text.find("return;") != std::string::npos) return true;
  }
  return false;
}

}  // namespace assay::emulator
