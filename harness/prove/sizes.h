#pragma once

#include <vector>

#include "harness/contracts/cases.h"

namespace assay::prove {

// The sizes to prove at, the most usual first. `only` has all the filters. A size that one of
// `asked` names takes every value that they allow, if those are few; any other takes those around
// its edges.
std::vector<Sizes> sizes_to_prove(const Contract& contract, const std::vector<SizeFilter>& only,
                                  const std::vector<SizeFilter>& asked);

}  // namespace assay::prove
