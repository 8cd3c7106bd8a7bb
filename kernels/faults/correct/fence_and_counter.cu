// The last block to finish reads what the others stored, with plain loads and no fence of its own.
// expect: 90=none
#include "../hosts/counted_scan.cuh"

EXPORT_SCAN(zoo::scan::CountedSteps)
