// Each array has a row of the grid, which has at most 65,535 rows.
// expect: 90=runtime-error
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  static dim3 grid(const Job& job) { return dim3(job.segments_per_array, job.batch); }
};

EXPORT_SCAN(Fault)
