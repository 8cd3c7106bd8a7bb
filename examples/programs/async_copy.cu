// Tiles staged in shared memory with cp.async. Needs 7.0 or later.
// With -DWAIT_TOO_LITTLE a tile is read while its copy may be in flight, and assay says so.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "verify.cuh"

constexpr int kThreads = 64, kTiles = 5;

#ifdef WAIT_TOO_LITTLE
constexpr int kInFlight = 2;
#else
constexpr int kInFlight = 1;
#endif

// Adds up the tiles, each reversed, while the next one is on its way.
__global__ void double_buffered(const int* in, int* out) {
  __shared__ int tiles[2][kThreads];
  const auto fetch = [&](int tile) {
    if (tile < kTiles) {
      __pipeline_memcpy_async(&tiles[tile % 2][threadIdx.x], &in[tile * kThreads + threadIdx.x],
                              sizeof(int));
    }
    __pipeline_commit();
  };
  int sum = 0;
  fetch(0);
  for (int tile = 0; tile < kTiles; ++tile) {
    fetch(tile + 1);
    __pipeline_wait_prior(kInFlight);
    __syncthreads();
    sum += tiles[tile % 2][kThreads - 1 - threadIdx.x];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

// The same sums, with a barrier object that also waits for the copies.
__global__ void with_barrier_object(const int* in, int* out) {
  __shared__ int staged[kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, kThreads);
  __syncthreads();
  int sum = 0;
  for (int tile = 0; tile < kTiles; ++tile) {
    cuda::memcpy_async(&staged[threadIdx.x], &in[tile * kThreads + threadIdx.x], sizeof(int),
                       barrier);
    barrier.arrive_and_wait();
    sum += staged[kThreads - 1 - threadIdx.x];
    barrier.arrive_and_wait();
  }
  out[threadIdx.x] = sum;
}

// And with a pipeline that the whole block shares.
__global__ void with_pipeline(const int* in, int* out) {
  __shared__ int staged[kThreads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int tile = 0; tile < kTiles; ++tile) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, staged, &in[tile * kThreads], sizeof(staged), pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    sum += staged[kThreads - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[threadIdx.x] = sum;
}

int main() {
  const std::vector<int> values = random_values<int>(kTiles * kThreads, 1000000);
  std::vector<int> expected(kThreads);
  for (int i = 0; i < kTiles * kThreads; ++i) expected[kThreads - 1 - i % kThreads] += values[i];
  for (const auto kernel : {double_buffered, with_barrier_object, with_pipeline}) {
    const DeviceArray<int> in(values), out(kThreads);
    kernel<<<1, kThreads>>>(in.get(), out.get());
    expect_equal("staged sums", out.all(), expected);
  }
}
