#pragma once

#include "harness/emulator/decoder.h"

namespace assay::emulator {

// In the order of their names: "and", "or", "xor".
enum class Logic : u8 { conjunction, disjunction, difference };

void compute_logic(Decoder& decoder, Logic logic, Reg out, Reg a, Reg b);

}  // namespace assay::emulator
