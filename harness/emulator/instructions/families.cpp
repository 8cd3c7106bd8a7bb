#include "harness/emulator/instructions/families.h"

namespace assay::emulator {

const InstructionSet& instruction_set() {
  static const InstructionSet known = [] {
    InstructionSet set;
    add_integer_family(set);
    add_carry_family(set);
    add_logic_family(set);
    add_bit_family(set);
    add_comparison_family(set);
    add_move_family(set);
    add_memory_family(set);
    add_atomic_family(set);
    add_control_family(set);
    add_barrier_family(set);
    add_warp_family(set);
    return set;
  }();
  return known;
}

}  // namespace assay::emulator
