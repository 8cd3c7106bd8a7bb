// Decoupled look-back: a block publishes its own sum, adds up those of the blocks before it until
// one has published a whole prefix, then publishes its own prefix. It waits only for blocks with
// lower indices, which the hardware starts first.
// expect: 62=none 70=none
#include "../hosts/scan.cuh"

using namespace zoo::scan;

enum Status : uint32_t { kNothing, kSum, kPrefix };

__device__ void announce(volatile uint32_t* flag, Status status) {
  __threadfence();
  *flag = status;
}

__device__ uint32_t await(const volatile uint32_t* flag) {
  uint32_t status = *flag;
  while (status == kNothing) status = *flag;
  __threadfence();
  return status;
}

__global__ void look_back(Job job) {
  __shared__ uint32_t shares[kThreads];
  if (block_index() >= job.segments()) return;
  const Segment segment = job.segment(block_index());
  shares[threadIdx.x] = job.share_of(segment);
  __syncthreads();
  if (threadIdx.x != 0) return;
  uint32_t sum = 0;
  for (const uint32_t share : shares) sum += share;
  job.sums[segment.index] = sum;
  announce(&job.flags[segment.index], kSum);

  uint32_t offset = 0;
  for (size_t back = 1; back <= segment.in_array; ++back) {
    const size_t earlier = segment.index - back;
    const uint32_t status = await(&job.flags[earlier]);
    offset += job.sums[earlier];
    if (status == kPrefix) {
      offset += job.offsets[earlier];
      break;
    }
  }
  job.offsets[segment.index] = offset;
  announce(&job.flags[segment.index], kPrefix);
}

struct LookBack : Steps {
  template <class S>
  static void queue_offsets(const Job& job, cudaStream_t stream) {
    look_back<<<grid_for(job.segments(), 1), kThreads, 0, stream>>>(job);
  }
};

EXPORT_SCAN(LookBack)
