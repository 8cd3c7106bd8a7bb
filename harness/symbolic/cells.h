#pragma once

#include <cstdint>
#include <span>

#include "harness/symbolic/value.h"

namespace assay::symbolic {

// A byte of memory.
struct Cell {
  enum class State : std::uint8_t { undefined, known, of_term };
  terms::Term term{};
  State state = State::undefined;
  std::uint8_t byte = 0;  // its value, or its place in the term

  bool operator==(const Cell&) const = default;
};

constexpr Cell known_cell(std::uint8_t byte) { return {.state = Cell::State::known, .byte = byte}; }

// Undefined cells get a value that may be anything, and keep it.
void define_cells(terms::Graph& graph, std::span<Cell> cells);
// Of at most 16 cells, which this defines.
Value value_in(terms::Graph& graph, std::span<Cell> cells);
void put_value(const Value& value, std::span<Cell> cells);

// Leaves in `cells` what they held if the condition holds, and otherwise what `others` do.
void join_cells(terms::Graph& graph, const Value& condition, std::span<Cell> cells,
                std::span<Cell> others);

}  // namespace assay::symbolic
