// Warps add to one word with plain loads and stores, under a lock.
// expect: 62=none 70=none
#include "../hosts/scan.cuh"

using namespace zoo::scan;

struct Locked : Steps {
  __device__ static void add_share(const Job& job, const Segment& segment) {
    uint32_t sum = job.share_of(segment);
    for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
      sum += read_lane(sum, lane_index() ^ distance);
    }
    // One lane for each warp, since lanes in lockstep cannot wait for each other.
    if (lane_index() != 0) return;
    uint32_t* lock = &job.flags[segment.index];
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    job.sums[segment.index] += sum;
    __threadfence();
    atomicExch(lock, 0);
  }
};

EXPORT_SCAN(Locked)
