// The tuned kernel is empty in code for old GPUs. The host picks it by the device, which may be
// newer than the code.
// assay: --cc 20..,50:37,90:37
// expect: 50=none 50:37=unwritten-output
#include "hosts/rotate.cuh"

using namespace zoo::rotate;

struct Fault : Steps {
  __device__ static bool has_tuned_body() {
#if __CUDA_ARCH__ >= 500
    return true;
#else
    return false;
#endif
  }

  static bool picks_tuned() {
    int major = 0;
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0), "asking the GPU");
    return major >= 5;
  }
};

EXPORT_ROTATE(Fault)
