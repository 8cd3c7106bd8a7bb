// A warp may store its total for the next tile while the other still reads the last.
// expect: 90=race
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  __device__ static void finish_tile() {}
};

EXPORT_SCAN(Fault)
