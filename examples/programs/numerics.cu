// Floating point, half precision and packed bytes, bit for bit against the host.
#include <cuda_fp16.h>

#include <cmath>

#include "verify.cuh"

constexpr int kTile = 8, kSide = 3 * kTile, kCells = kSide * kSide;

__global__ void multiply(const float* a, const float* b, float* product) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int row = blockIdx.y * kTile + threadIdx.y, column = blockIdx.x * kTile + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < kSide; start += kTile) {
    left[threadIdx.y][threadIdx.x] = a[row * kSide + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * kSide + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum = fmaf(left[threadIdx.y][k], right[k][threadIdx.x], sum);
    __syncthreads();
  }
  product[row * kSide + column] = sum;
}

// Each step is correctly rounded on both sides, and none can be fused with the next.
__host__ __device__ float rounded_steps(float x) {
  const double root = std::sqrt(static_cast<double>(x)) / 3;
  return __half2float(__float2half(static_cast<float>(root))) / std::floor(x + 1);
}

__global__ void round_each(const float* in, float* out) {
  out[threadIdx.x] = rounded_steps(in[threadIdx.x]);
}

__global__ void byte_distances(const unsigned* in, unsigned* out) {
  out[threadIdx.x] = __vsadu4(in[threadIdx.x], in[kCells - 1 - threadIdx.x]);
}

int main() {
  std::vector<float> values = random_values<float>(kCells, 100000);
  for (float& value : values) value /= 7;
  const DeviceArray<float> in(values), out(kCells);

  multiply<<<dim3(kSide / kTile, kSide / kTile), dim3(kTile, kTile)>>>(in.get(), in.get(),
                                                                       out.get());
  expect_equal("matrix product", out.all(), tabulate(kCells, [&](int i) {
                 float sum = 0;
                 for (int k = 0; k < kSide; ++k) {
                   sum = fmaf(values[i / kSide * kSide + k], values[k * kSide + i % kSide], sum);
                 }
                 return sum;
               }));

  round_each<<<1, kCells>>>(in.get(), out.get());
  expect_equal("rounding", out.all(),
               tabulate(kCells, [&](int i) { return rounded_steps(values[i]); }));

  const std::vector<unsigned> words = random_values<unsigned>(kCells, 0xffffffff);
  const DeviceArray<unsigned> packed(words), distances(kCells);
  byte_distances<<<1, kCells>>>(packed.get(), distances.get());
  expect_equal("packed bytes", distances.all(), tabulate(kCells, [&](int i) {
                 unsigned sum = 0;
                 for (const int shift : {0, 8, 16, 24}) {
                   const int a = words[i] >> shift & 255, b = words[kCells - 1 - i] >> shift & 255;
                   sum += std::abs(a - b);
                 }
                 return sum;
               }));
}
