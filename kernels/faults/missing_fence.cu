// A block counts itself as finished with no fence after the sum that it stored.
// expect: 90=race
#include "hosts/counted_scan.cuh"

using namespace zoo::scan;

struct Fault : CountedSteps {
  __device__ static void fence() {}
};

EXPORT_SCAN(Fault)
