#pragma once

#include <cstdint>

#include "harness/ptx/lexer.h"

namespace assay::ptx {

bool at_constant(const Lexer& lexer);

// A literal, or an integer expression of literals with C's arithmetic and bit operators.
Operand parse_constant(Lexer& lexer);

std::uint64_t parse_integer(Lexer& lexer);

// One integer literal, so that a following '>' or '-' is left alone.
std::uint32_t parse_count(Lexer& lexer);

}  // namespace assay::ptx
