#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/terms/graph.h"

namespace assay::terms {

// A term equals values[index] for every input. Values may repeat, and some may never occur.
struct Choices {
  Term index;                         // of n bits, at least 1
  std::vector<std::uint64_t> values;  // 2^n of them
};

// For an address or a lane that depends on few bits of data. The index holds those bits alone, so
// two programs that lay a table out differently get the same index. Empty past `max_bits`.
std::optional<Choices> choices_of(Graph& graph, Term term, unsigned max_bits = 12);

}  // namespace assay::terms
