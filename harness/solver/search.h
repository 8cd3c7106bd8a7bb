#pragma once

#include <functional>

#include "harness/base/bytes.h"
#include "harness/solver/pairing.h"
#include "harness/solver/query.h"
#include "harness/solver/steps.h"

namespace assay::solver {

// Looks for whole inputs on which a suspect's two terms differ, until `accepts` takes one. Bytes
// that do not matter are those of `base`.
bool search_input(Graph& graph, const Suspect& suspect, const Bytes& base, Steps steps,
                  const std::function<bool(Bytes)>& accepts);

}  // namespace assay::solver
