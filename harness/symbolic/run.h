#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/archive.h"
#include "harness/terms/program.h"

namespace assay::symbolic {

struct Place {
  std::string file;  // empty if it is not known
  int line = 0;
};
ASSAY_MEMBERS(Place, file, line)

// Something that a proof cannot get past.
struct Obstacle {
  std::uint32_t place = 0;  // in Run::places
  std::string reason;       // a clause
};
ASSAY_MEMBERS(Obstacle, place, reason)

// What one call computes. Its input is the bytes of all the input buffers, in the entry point's
// order, and its output likewise.
struct Run {
  terms::Program program;
  std::vector<Place> places;        // by the terms' lines
  std::vector<Obstacle> forbidden;  // what happens for an input that meets each such condition
  std::optional<Obstacle> stop;     // why the call did not run to its end
};
ASSAY_MEMBERS(Run, program, places, forbidden, stop)

}  // namespace assay::symbolic
