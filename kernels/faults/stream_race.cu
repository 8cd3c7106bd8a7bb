// The last launch does not wait for the stream that computes its offsets.
// expect: 90=stream-order
#include "hosts/scan.cuh"

using namespace zoo::scan;

struct Fault : Steps {
  static void await_offsets(const Event& /*ready*/) {}
};

EXPORT_SCAN(Fault)
