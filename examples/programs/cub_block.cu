// CUB's warp-wide and block-wide algorithms.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include <algorithm>
#include <numeric>

#include "verify.cuh"

constexpr int kThreads = 96, kEach = 3, kItems = kThreads * kEach;

// A width that is no power of two goes through shared memory, and the others through shuffles.
template <int kWidth>
__global__ void warp_sums(const float* in, float* prefixes, float* total) {
  __shared__ typename cub::WarpScan<float, kWidth>::TempStorage scan;
  __shared__ typename cub::WarpReduce<float, kWidth>::TempStorage reduce;
  cub::WarpScan<float, kWidth>(scan).InclusiveSum(in[threadIdx.x], prefixes[threadIdx.x]);
  const float sum = cub::WarpReduce<float, kWidth>(reduce).Sum(in[threadIdx.x]);
  if (threadIdx.x == 0) *total = sum;
}

template <cub::BlockReduceAlgorithm kAlgorithm>
__global__ void block_sum(const int* in, int valid, int* total) {
  using Reduce = cub::BlockReduce<int, kThreads, kAlgorithm>;
  __shared__ typename Reduce::TempStorage storage;
  int value;
  if (threadIdx.x < valid) value = in[threadIdx.x];
  const int sum = Reduce(storage).Sum(value, valid);
  if (threadIdx.x == 0) *total = sum;
}

template <cub::BlockScanAlgorithm kAlgorithm>
__global__ void sort_then_scan(const int* in, int* out) {
  using Load = cub::BlockLoad<int, kThreads, kEach, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, kThreads, kEach>;
  using Scan = cub::BlockScan<int, kThreads, kAlgorithm>;
  using Store = cub::BlockStore<int, kThreads, kEach, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Sort::TempStorage sort;
    typename Scan::TempStorage scan;
    typename Store::TempStorage store;
  } storage;
  int items[kEach];
  Load(storage.load).Load(in, items);
  __syncthreads();
  Sort(storage.sort).Sort(items);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(items, items);
  __syncthreads();
  Store(storage.store).Store(out, items);
}

template <int kWidth>
void verify_warp() {
  std::vector<float> values = random_values<float>(kWidth, 1000);
  const DeviceArray<float> in(values), prefixes(kWidth), total(1);
  warp_sums<kWidth><<<1, kWidth>>>(in.get(), prefixes.get(), total.get());
  std::partial_sum(values.begin(), values.end(), values.begin());
  expect_equal("WarpScan", prefixes.all(), values);
  expect_equal("WarpReduce", total.all()[0], values.back());
}

int main() {
  verify_warp<32>();
  verify_warp<7>();

  std::vector<int> values = random_values<int>(kItems, 100000);
  const DeviceArray<int> in(values), out(kItems);
  for (const auto kernel :
       {block_sum<cub::BLOCK_REDUCE_RAKING>, block_sum<cub::BLOCK_REDUCE_WARP_REDUCTIONS>}) {
    for (const int valid : {kThreads, 41}) {
      kernel<<<1, kThreads>>>(in.get(), valid, out.get());
      expect_equal("BlockReduce", out.first(1)[0], std::accumulate(&values[0], &values[valid], 0));
    }
  }

  std::sort(values.begin(), values.end());
  std::partial_sum(values.begin(), values.end(), values.begin());
  for (const auto kernel :
       {sort_then_scan<cub::BLOCK_SCAN_RAKING>, sort_then_scan<cub::BLOCK_SCAN_WARP_SCANS>}) {
    kernel<<<1, kThreads>>>(in.get(), out.get());
    expect_equal("BlockRadixSort and BlockScan", out.all(), values);
  }
}
