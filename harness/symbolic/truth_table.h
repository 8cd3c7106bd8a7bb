#pragma once

#include <bitset>
#include <optional>

#include "harness/terms/graph.h"

namespace assay::symbolic {

using IndexSet = std::bitset<256>;

// A condition as a function of a few bits of data, such as those of a short loop's count.
struct TruthTable {
  terms::Term index{};
  IndexSet holds, fails;
};

// For a comparison with a constant. Empty if it is none, or depends on more than 8 bits.
std::optional<TruthTable> table_of_comparison(terms::Graph& graph, terms::Term condition);
// For any condition, which may be its own index.
TruthTable table_of_condition(terms::Graph& graph, terms::Term condition);

}  // namespace assay::symbolic
