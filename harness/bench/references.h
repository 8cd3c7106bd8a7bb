#pragma once

#include <vector>

#include "harness/bench/timing.h"
#include "harness/contracts/cases.h"

namespace assay::bench {

// The reference and each library that has the algorithm, on one thread and on `threads`.
std::vector<Timing> time_references(const Contract& contract, const std::vector<SizeFilter>& only,
                                    unsigned threads);

}  // namespace assay::bench
