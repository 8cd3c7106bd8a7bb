// The sums are added to memory that is taken to start as zero.
// expect: 90=undefined-value
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  static void clear(void* /*words*/, size_t /*bytes*/, cudaStream_t /*stream*/) {}
};

EXPORT_SCAN(Fault)
