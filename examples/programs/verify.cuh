// What the programs in this folder share: seeded data, buffers and a verdict.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::printf("FAILED: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

template <class T>
void expect_equal(const char* what, const T& actual, const T& expected) {
  std::printf("%s: %s\n", what, actual == expected ? "ok" : "FAILED");
  if (!(actual == expected)) std::exit(1);
}

// Whole numbers below `bound`. Sums of small ones are exact even as floats, in any order.
template <class T>
std::vector<T> random_values(std::size_t count, std::uint32_t bound) {
  static std::uint64_t state = 1;
  std::vector<T> values(count);
  for (T& value : values) {
    state = state * 6364136223846793005 + 1442695040888963407;
    value = static_cast<T>((state >> 32) % bound);
  }
  return values;
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : count_(count) {
    check(cudaMalloc(&data_, count * sizeof(T)));
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { check(cudaFree(data_)); }

  T* get() const { return data_; }

  std::vector<T> first(std::size_t count) const {
    std::vector<T> values(count);
    check(cudaGetLastError());
    check(cudaMemcpy(values.data(), data_, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  std::vector<T> all() const { return first(count_); }

 private:
  T* data_ = nullptr;
  std::size_t count_;
};

// The values of `rule` at 0, 1, ... count - 1.
template <class Rule>
auto tabulate(int count, Rule rule) {
  std::vector<decltype(rule(0))> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.push_back(rule(i));
  return values;
}
