#pragma once

#include <optional>
#include <string>

#include "harness/plan/session.h"
#include "harness/symbolic/run.h"

namespace assay::prove {

// What a kernel is held against, at some sizes.
struct TrustedSide {
  symbolic::Run reference;
  std::optional<symbolic::Run> prepare;  // its outputs are the inputs, made valid
  std::string cannot_run;                // why there is neither
};

// From assay's own reference, a user's C or C++, or a trusted kernel.
TrustedSide run_trusted_side(Session& session, const Variant& variant, const Contract& contract,
                             const Call& call);

// For reports: "assay's reference", or the user's file.
std::string trusted_name(const Contract& contract);

}  // namespace assay::prove
