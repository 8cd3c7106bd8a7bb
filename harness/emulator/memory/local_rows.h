#pragma once

#include "harness/emulator/op.h"

namespace assay::emulator {

// A load or store, with a quicker way tried first if it may move whole words of local memory, as
// most do in a -G build. That copies rows if the access is in bounds, aligned, defined and at the
// same place in every lane.
Op with_local_rows(Op op);

}  // namespace assay::emulator
