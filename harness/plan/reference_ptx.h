#pragma once

#include "harness/compile/portable_ptx.h"
#include "harness/plan/variants.h"

namespace assay {

// The reference that judges one of a variant's contracts, as PTX for a proof: assay's own, or the
// user's C or C++ with its prepare_NAME. For a trusted kernel it has prepare_NAME alone, if that
// can be had. Throws CannotRun, with the reason, if there is no such PTX or a tool is missing.
PortablePtx reference_ptx(const Variant& variant, const Contract& contract);

// The same as the kernels of a volume run, by clang or else by nvcc.
PortablePtx volume_ptx(const Variant& variant, const Contract& contract);

}  // namespace assay
