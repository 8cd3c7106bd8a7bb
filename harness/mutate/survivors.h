#pragma once

#include <string>
#include <vector>

#include "harness/mutate/baseline.h"
#include "harness/mutate/mutate.h"
#include "harness/prove/prover.h"

namespace assay::mutate {

// Holds a mutant that has passed every case against the reference, for each entry point that
// reaches it: at the usual sizes, and at some that are known to reach it.
SurvivorProof prove_survivor(prove::Prover& prover, const Variant& variant,
                             const std::vector<std::optional<Baseline>>& baselines, Place place,
                             const std::string& mutated_module);

}  // namespace assay::mutate
