// Thrust's algorithms that overwrite their input: a block stores where an earlier one has loaded.
// With the argument "overlap", it also gives overlapping ranges to one that forbids them.
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include <algorithm>
#include <numeric>

#include "thrust_verify.cuh"

constexpr int kItems = 20011;

void try_unique(const char* what, std::vector<int> expected) {
  thrust::device_vector<int> values(expected.begin(), expected.end());
  values.resize(thrust::unique(values.begin(), values.end()) - values.begin());
  expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
  expect_equal(what, to_host(values), expected);
}

int main(int arguments, char**) {
  try_unique("unique, with many repeats", random_values<int>(kItems, 3));
  try_unique("unique, with none", tabulate(kItems, [](int i) { return i; }));

  std::vector<int> expected = random_values<int>(kItems, 50000);
  thrust::device_vector<int> values(expected.begin(), expected.end());
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  expect_equal("inclusive_scan", to_host(values), expected);

  values.resize(thrust::remove_if(values.begin(), values.end(), IsOdd()) - values.begin());
  expected.erase(std::remove_if(expected.begin(), expected.end(), IsOdd()), expected.end());
  expect_equal("remove_if", to_host(values), expected);

  // Far enough for the loads to come first, so that the values turn out right.
  constexpr int kDistance = 8192;
  if (arguments > 1) {
    values.assign(3 * kDistance, 1);
    thrust::transform(values.begin() + kDistance, values.end(), values.begin(),
                      cuda::std::negate<int>());
  }
}
