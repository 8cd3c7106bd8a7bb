#pragma once

#include "harness/emulator/decoder.h"

namespace assay::emulator {

// Truncates an integer, or extends it. Either width may be 1, 8, 16, 32 or 64.
Computation conversion(unsigned from_bits, bool is_signed, unsigned to_bits);

// The elements of a vector operand or the halves of a .b128 one, or else the operand itself.
Inputs source_elements(Decoder& decoder, const ptx::Operand& operand, unsigned bits);
Outputs destination_elements(Decoder& decoder, const ptx::Operand& operand, unsigned bits);

}  // namespace assay::emulator
