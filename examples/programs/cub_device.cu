// CUB's device-wide algorithms, on enough items for several tiles and a ragged end.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include <algorithm>

#include "verify.cuh"

constexpr int kItems = 20011, kBins = 200;

// CUB is called once to size its scratch memory, and again to do the work.
template <class Algorithm>
void with_scratch(Algorithm algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  const DeviceArray<char> scratch(bytes);
  check(algorithm(scratch.get(), bytes));
  check(cudaDeviceSynchronize());
}

int main() {
  std::vector<int> values = random_values<int>(kItems, kBins);
  std::vector<int> counts(kBins);
  for (const int value : values) ++counts[value];
  const DeviceArray<int> in(values), sorted(kItems), out(kItems), keys(kItems), runs(1);

  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Max(scratch, bytes, in.get(), out.get(), kItems);
  });
  expect_equal("Max", out.first(1)[0], *std::max_element(values.begin(), values.end()));

  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.get(), out.get(), kBins + 1, 0,
                                               kBins, kItems);
  });
  expect_equal("HistogramEven", out.first(kBins), counts);

  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.get(), sorted.get(), kItems);
  });
  std::sort(values.begin(), values.end());
  expect_equal("SortKeys", sorted.all(), values);

  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(scratch, bytes, sorted.get(), keys.get(), out.get(),
                                              runs.get(), kItems);
  });
  expect_equal("Encode", out.first(runs.all()[0]), counts);
}
