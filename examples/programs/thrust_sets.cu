// Thrust's set operations, which compare the padding after a tile's keys and discard the outcome.
// With the argument "unset", one key in the middle of a tile really has no value.
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

#include <algorithm>
#include <iterator>

#include "verify.cuh"

constexpr int kItems = 11003;

std::vector<int> sorted_values() {
  std::vector<int> values = random_values<int>(kItems, 9000);
  std::sort(values.begin(), values.end());
  return values;
}

int main(int arguments, char**) {
  const std::vector<int> a = sorted_values(), b = sorted_values();
  const DeviceArray<int> left(a), right(b), out(2 * kItems), unset(1);
  if (arguments > 1) {
    check(cudaMemcpy(left.get() + 1234, unset.get(), sizeof(int), cudaMemcpyDeviceToDevice));
  }
  const auto try_operation = [&](const char* what, auto on_device, auto on_host) {
    const int* end = on_device(thrust::device, left.get(), left.get() + kItems, right.get(),
                               right.get() + kItems, out.get());
    std::vector<int> expected;
    on_host(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(expected));
    expect_equal(what, out.first(end - out.get()), expected);
  };
  try_operation(
      "set_intersection", [](auto... all) { return thrust::set_intersection(all...); },
      [](auto... all) { return std::set_intersection(all...); });
  try_operation(
      "set_union", [](auto... all) { return thrust::set_union(all...); },
      [](auto... all) { return std::set_union(all...); });
}
