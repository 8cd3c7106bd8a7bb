// The driver's memory calls on host memory, so that GpuMemory can be tested with no card.
#include <cuda.h>
#include <sys/mman.h>

#include <cstring>

namespace {

void* host_pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }
CUresult result_of(int status) { return status == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
CUresult cuStreamCreate(CUstream*, unsigned) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return CUDA_SUCCESS; }
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp*,
                                       CUmemAllocationGranularity_flags) {
  *bytes = 2 << 20;
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle*, size_t size, const CUmemAllocationProp*,
                     unsigned long long) {
  return size > size_t{1} << 30 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t, CUdeviceptr,
                             unsigned long long) {
  void* pages = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *address = reinterpret_cast<CUdeviceptr>(pages);
  return pages == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long) {
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc*, size_t) {
  return result_of(mprotect(host_pointer(address), size, PROT_READ | PROT_WRITE));
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  return result_of(mprotect(host_pointer(address), size, PROT_NONE));
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  return result_of(munmap(host_pointer(address), size));
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t size) {
  std::memset(host_pointer(address), value, size);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t size, CUstream) {
  return cuMemsetD8(address, value, size);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  std::memcpy(to, host_pointer(from), size);
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-identifier-naming)
