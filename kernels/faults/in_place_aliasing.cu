// The offsets overwrite the sums, which other threads have yet to read.
// expect: 62=race
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  static uint32_t* place_offsets(uint32_t* sums, uint32_t* /*spare*/) { return sums; }
};

EXPORT_SCAN(Fault)
