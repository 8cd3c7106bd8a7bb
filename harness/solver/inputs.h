#pragma once

#include <optional>
#include <span>
#include <vector>

#include "harness/base/bytes.h"
#include "harness/solver/query.h"

namespace assay::solver {

// No solver gets through more terms than this, as a whole.
constexpr std::size_t kMaxWholeQuery = 5000;

// For a query without cuts: its variables' values on an input, and the other way round. Unknown
// terms are no part of an input, and count as 0.
std::vector<Value> variables_from(const Graph& graph, const Query& query, ByteView input);
Bytes input_from(const Graph& graph, const Query& query, std::span<const Value> variables,
                 Bytes rest);

// Whether a condition can hold, as a query without cuts. Empty past `limit` terms.
std::optional<Query> whole_query(const Graph& graph, Term condition, std::size_t limit);

}  // namespace assay::solver
