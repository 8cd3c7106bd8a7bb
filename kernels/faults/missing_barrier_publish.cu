// Nothing makes a warp wait until the other has stored its total.
// expect: 90=race
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  __device__ static void publish_totals(bool /*has_work*/) { sync_warp(); }
};

EXPORT_SCAN(Fault)
