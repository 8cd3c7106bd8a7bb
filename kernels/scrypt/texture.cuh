// Reads the scratchpad as a texture of one or two dimensions.
#pragma once

#include "core.cuh"

namespace kernels::scrypt {

// Texture objects need capability 3.0. The host reads this to learn what the device code was built
// for, which the device's own capability does not tell.
#if __CUDA_ARCH__ >= 300
static __device__ int has_texture_objects = 1;
#else
static __device__ int has_texture_objects = 0;
#endif

// The most that a 1D texture holds on every capability. As rows of a 2D one, it is 32,768 of them.
constexpr size_t kMostTextureBytes = sizeof(uint4) << 27;
constexpr unsigned kRowTexels = 4096;
constexpr size_t kRowBytes = kRowTexels * sizeof(uint4);

template <int Dimensions>
struct TextureReads {
  const uint4* first;
  cudaTextureObject_t texture;

  __device__ uint4 operator()(const uint4* piece) const {
#if __CUDA_ARCH__ >= 300
    const auto texel = static_cast<unsigned>(piece - first);
    if (Dimensions == 1) return tex1Dfetch<uint4>(texture, static_cast<int>(texel));
    const unsigned row = texel / kRowTexels;
    return tex2D<uint4>(texture, static_cast<float>(texel % kRowTexels) + 0.5F,
                        static_cast<float>(row) + 0.5F);
#else
    return *piece;
#endif
  }
};

template <int Dimensions>
class Texture {
 public:
  // `bytes` is a whole number of rows.
  Texture(uint4* pieces, size_t bytes) : reads_{pieces, 0} {
    check(cudaMemcpyFromSymbol(&exists_, has_texture_objects, sizeof exists_), "reading a symbol");
    if (exists_ == 0) return;
    cudaResourceDesc resource{};
    const cudaChannelFormatDesc texel{32, 32, 32, 32, cudaChannelFormatKindUnsigned};
    if (Dimensions == 1) {
      resource.resType = cudaResourceTypeLinear;
      resource.res.linear = {pieces, texel, bytes};
    } else {
      resource.resType = cudaResourceTypePitch2D;
      resource.res.pitch2D = {pieces, texel, kRowTexels, bytes / kRowBytes, kRowBytes};
    }
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
    check(cudaCreateTextureObject(&reads_.texture, &resource, &sampling, nullptr),
          "creating a texture");
  }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  // No queued work may still read it.
  ~Texture() {
    if (exists_ != 0) cudaDestroyTextureObject(reads_.texture);
  }

  TextureReads<Dimensions> reads() const { return reads_; }

 private:
  TextureReads<Dimensions> reads_;
  int exists_ = 0;
};

}  // namespace kernels::scrypt
