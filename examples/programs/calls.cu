// Recursion, function pointers, virtual functions, printf and assert on the device.
// Any argument makes an assertion fail.
#include <cassert>

#include "verify.cuh"

constexpr int kThreads = 48;

__host__ __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__host__ __device__ int negate(int n) { return -n; }
__device__ int (*functions[])(int) = {fibonacci, negate};

struct Shape {
  __device__ virtual int area() const = 0;
};

struct Square : Shape {
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
  int side;
};

struct Strip : Square {
  using Square::Square;
  __device__ int area() const override { return side; }
};

__device__ __noinline__ int area_of(const Shape& shape) { return shape.area(); }

__global__ void dispatch(int* out) {
  const int i = threadIdx.x;
  const Square square(i);
  const Strip strip(i);
  out[i] = functions[i % 2](i % 11) + area_of(i % 3 == 0 ? square : strip);
}

__global__ void speak(int arguments) {
  assert(arguments == 0);
  printf("device says: %d %5u %#llx %c %s %.2f%%\n", -1, 2U, 1ULL << 40, 'x', "text", 0.125f * 3);
}

int main(int argc, char**) {
  const DeviceArray<int> out(kThreads);
  dispatch<<<1, kThreads>>>(out.get());
  expect_equal("indirect calls", out.all(), tabulate(kThreads, [](int i) {
                 return (i % 2 == 0 ? fibonacci : negate)(i % 11) + (i % 3 == 0 ? i * i : i);
               }));
  speak<<<1, 1>>>(argc - 1);
  check(cudaDeviceSynchronize());
}
