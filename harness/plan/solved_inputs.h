#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/plan/bundle.h"
#include "harness/plan/session.h"

namespace assay {

struct SolvedCases {
  std::vector<Case> cases;
  Goals goals;
  std::map<std::string, Bundle::Solved> for_bundle;
};

// Cases whose inputs make the comparisons, carries and shift counts near the start of a kernel take
// their rare values. They are the same for every seed, and are cached for each distinct PTX.
// `bundle` may be null. Throws CannotRun if it lacks them and the solver is missing.
SolvedCases solved_cases(Session& session, const JobSpec& spec, const Contract& contract,
                         const std::vector<SizeFilter>& only, const Bundle* bundle);

// The bytes of all a call's inputs, as the symbolic device numbers them.
Bytes input_of(const Contract& contract, const Item& batch);
// The case of these sizes that has those bytes.
Case case_with_input(const Contract& contract, const Sizes& sizes, ByteView input);

}  // namespace assay
