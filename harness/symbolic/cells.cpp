#include "harness/symbolic/cells.h"

namespace assay::symbolic {
namespace {

// How many cells from the first on are of one piece.
std::size_t run_length(std::span<const Cell> cells) {
  const Cell& first = cells[0];
  std::size_t length = 1;
  while (length < cells.size() && cells[length].state == first.state &&
         (first.state != Cell::State::of_term ||
          (cells[length].term == first.term && cells[length].byte == first.byte + length)))
    ++length;
  return length;
}

}  // namespace

void define_cells(terms::Graph& graph, std::span<Cell> cells) {
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (cells[at].state != Cell::State::undefined) continue;
    const std::span<Cell> run = cells.subspan(at, run_length(cells.subspan(at)));
    put_value({graph, graph.unknown(8 * run.size())}, run);
  }
}

Value value_in(terms::Graph& graph, std::span<Cell> cells) {
  define_cells(graph, cells);
  Value whole;
  while (!cells.empty()) {
    const unsigned length = run_length(cells);
    if (cells[0].state == Cell::State::known) {
      Wide number = 0;
      for (unsigned i = 0; i < length; ++i) number |= Wide{cells[i].byte} << 8 * i;
      whole = concat({8 * length, number}, whole);
    } else {
      whole = concat(slice({graph, cells[0].term}, 8 * cells[0].byte, 8 * length), whole);
    }
    cells = cells.subspan(length);
  }
  return whole;
}

void put_value(const Value& value, std::span<Cell> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = value.is_known()
                   ? known_cell(static_cast<std::uint8_t>(value.wide_number() >> 8 * i))
                   : Cell{value.term(), Cell::State::of_term, static_cast<std::uint8_t>(i)};
  }
}

void join_cells(terms::Graph& graph, const Value& condition, std::span<Cell> cells,
                std::span<Cell> others) {
  for (std::size_t at = 0; at < cells.size();) {
    std::size_t end = at + 1;
    if (cells[at] != others[at]) {
      // Words stay whole, as they would in registers.
      const auto is_long = [&](std::span<Cell> side) {
        return side[at].state == Cell::State::of_term && graph.width(side[at].term) > 32;
      };
      const std::size_t word = is_long(cells) || is_long(others) ? 8 : 4;
      while (end < cells.size() && end % word != 0 && cells[end] != others[end]) ++end;
      const std::span<Cell> own = cells.subspan(at, end - at);
      const Value other = value_in(graph, others.subspan(at, end - at));
      put_value(select(condition, value_in(graph, own), other), own);
    }
    at = end;
  }
}

}  // namespace assay::symbolic
