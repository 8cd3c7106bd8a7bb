// Texture objects over linear memory, pitched memory and a CUDA array.
#include <algorithm>

#include "verify.cuh"

constexpr int kWidth = 24, kHeight = 10, kTexels = kWidth * kHeight;

__global__ void fetch_reversed(cudaTextureObject_t texture, int* out) {
  const int2 texel = tex1Dfetch<int2>(texture, kTexels / 2 - 1 - threadIdx.x);
  out[2 * threadIdx.x] = texel.y;
  out[2 * threadIdx.x + 1] = texel.x;
}

// Reads the texel three to the right and two up, which near the edges lies outside.
__global__ void fetch_shifted(cudaTextureObject_t texture, float2 scale, int* out) {
  out[threadIdx.y * kWidth + threadIdx.x] =
      tex2D<int>(texture, (threadIdx.x + 3.5f) * scale.x, (threadIdx.y - 1.5f) * scale.y);
}

cudaTextureObject_t make_texture(const cudaResourceDesc& resource, cudaTextureAddressMode edge) {
  cudaTextureDesc reading{};
  reading.addressMode[0] = reading.addressMode[1] = edge;
  reading.normalizedCoords = edge == cudaAddressModeWrap;
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
  return texture;
}

void verify_linear(const std::vector<int>& texels) {
  const DeviceArray<int> in(texels), out(kTexels);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {in.get(), cudaCreateChannelDesc<int2>(), kTexels * sizeof(int)};
  const cudaTextureObject_t texture = make_texture(resource, cudaAddressModeClamp);
  fetch_reversed<<<1, kTexels / 2>>>(texture, out.get());
  expect_equal("tex1Dfetch", out.all(), std::vector<int>(texels.rbegin(), texels.rend()));
  check(cudaDestroyTextureObject(texture));
}

void verify_edges(const cudaResourceDesc& resource, const std::vector<int>& texels) {
  const DeviceArray<int> out(kTexels);
  for (const auto edge : {cudaAddressModeClamp, cudaAddressModeWrap}) {
    const bool wraps = edge == cudaAddressModeWrap;
    const auto inside = [&](int at, int size) {
      return wraps ? (at + size) % size : std::clamp(at, 0, size - 1);
    };
    const cudaTextureObject_t texture = make_texture(resource, edge);
    const float2 scale = wraps ? float2{1.0f / kWidth, 1.0f / kHeight} : float2{1, 1};
    fetch_shifted<<<1, dim3(kWidth, kHeight)>>>(texture, scale, out.get());
    expect_equal("tex2D", out.all(), tabulate(kTexels, [&](int i) {
                   const int x = inside(i % kWidth + 3, kWidth);
                   return texels[inside(i / kWidth - 2, kHeight) * kWidth + x];
                 }));
    check(cudaDestroyTextureObject(texture));
  }
}

int main() {
  const std::vector<int> texels = random_values<int>(kTexels, 1000000);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  constexpr std::size_t kRow = kWidth * sizeof(int);
  verify_linear(texels);

  void* rows = nullptr;
  std::size_t pitch = 0;
  check(cudaMallocPitch(&rows, &pitch, kRow, kHeight));
  check(cudaMemcpy2D(rows, pitch, texels.data(), kRow, kRow, kHeight, cudaMemcpyHostToDevice));
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {rows, format, kWidth, kHeight, pitch};
  verify_edges(resource, texels);
  check(cudaFree(rows));

  cudaArray_t array = nullptr;
  check(cudaMallocArray(&array, &format, kWidth, kHeight));
  check(
      cudaMemcpy2DToArray(array, 0, 0, texels.data(), kRow, kRow, kHeight, cudaMemcpyHostToDevice));
  resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  verify_edges(resource, texels);
  check(cudaFreeArray(array));
}
