#pragma once

#include "harness/check/check.h"

namespace assay {

// A whole check, and then until `seconds` have passed since the start or an interrupt comes: fresh
// inputs in bulk on `volume_backend`, and further rounds with fresh seeds. An entry point that has
// failed gets no more, and a round's findings repeat under the seed of that round.
Report check_for(double seconds, CheckSettings settings, const ProgressListener& progress,
                 diagnose::Coverage* coverage, Backend volume_backend = Backend::gpu);

}  // namespace assay
