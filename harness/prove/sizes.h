#pragma once

#include <string>
#include <vector>

#include "harness/contracts/cases.h"

namespace assay::prove {

// The sizes to prove at, the most usual first. `only` has all the filters. A size that one of
// `asked` names takes every value that they allow, if those are few; any other takes those around
// its edges.
std::vector<Sizes> sizes_to_prove(const Contract& contract, const std::vector<SizeFilter>& only,
                                  const std::vector<SizeFilter>& asked);

// In few lines, as --only spells sets: "count=1 length=0,1,63..65".
std::vector<std::string> describe_all(const Contract& contract, std::vector<Sizes> all);

}  // namespace assay::prove
