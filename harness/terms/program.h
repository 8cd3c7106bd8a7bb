#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "harness/base/archive.h"
#include "harness/base/bytes.h"
#include "harness/terms/graph.h"

namespace assay::terms {

// What one run computed, as plain data for Archive.
struct Program {
  std::vector<std::uint32_t> nodes;
  std::vector<std::uint32_t> outputs;    // a byte each
  std::vector<std::uint32_t> forbidden;  // conditions that no input may meet, such as a trap's
};
ASSAY_MEMBERS(Program, nodes, outputs, forbidden)

// Keeps only the terms that the outputs and the conditions need.
Program save(const Graph& graph, std::span<const Term> outputs,
             std::span<const Term> forbidden = {});
// Keeps every term, for solve_goals.
Program save_all(const Graph& graph);

struct Loaded {
  std::vector<Term> outputs;
  std::vector<Term> forbidden;
};

// Builds a program's terms in `graph`, in order. `replace` may give an equal term for each, when it
// is made and again at each use. Input byte i is inputs[i] where there is one. Throws
// std::logic_error if the data is not a program.
Loaded load(const Program& program, Graph& graph, std::span<const Term> inputs = {},
            const std::function<Term(Term, std::uint32_t line)>& replace = {});

// The outputs for one input.
Bytes evaluate(const Program& program, ByteView input, std::uint64_t seed = 0);

}  // namespace assay::terms
