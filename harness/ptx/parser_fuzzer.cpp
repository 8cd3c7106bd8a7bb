#include <cstdlib>

#include "harness/ptx/module.h"
#include "harness/ptx/requirements.h"

// Any text either is refused with a SyntaxError or gives a module that is safe to look at.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace assay::ptx;
  try {
    const Module module = parse(std::string(data, data + size));
    for (const Instruction& instruction : module.instructions) {
      if (display_text(module, instruction).empty()) std::abort();
      user_line(module, instruction);
    }
    missing_instructions(module, 20);
  } catch (const SyntaxError&) {
    return 0;
  }
  return 0;
}
