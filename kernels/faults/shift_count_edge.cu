// A funnel shift by 32 is taken to give the high word, but this form wraps the count to 0.
// expect: 30=none 32=mismatch
#include "hosts/rotate.cuh"

using namespace zoo::rotate;

struct Fault : Steps {
  __device__ static bool exchanges_halves(unsigned count) { return count > 32; }
};

EXPORT_ROTATE(Fault)
