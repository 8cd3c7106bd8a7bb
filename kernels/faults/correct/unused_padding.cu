// Records whose padding nothing writes are copied whole: from shared memory to global memory, to
// the host and back. The padding reaches no output, address or branch.
// expect: 90=none
#include <vector>

#include "../../common/scratch.cuh"
#include "../hosts/rotate.cuh"

struct alignas(16) Record {
  uint64_t value;
  uint8_t count;
};

__global__ void pack(Record* records, const uint64_t* in, size_t count) {
  __shared__ Record staged[kDefaultThreads];
  const size_t item = thread_index();
  const unsigned slot = threadIdx.x;
  if (item < count) {
    staged[slot].value = in[2 * item];
    staged[slot].count = in[2 * item + 1] % 64;
  }
  __syncthreads();
  if (item < count)
    reinterpret_cast<uint4*>(records)[item] = reinterpret_cast<uint4*>(staged)[slot];
}

__global__ void unpack(uint64_t* out, const Record* records, size_t count) {
  const size_t item = thread_index();
  if (item >= count) return;
  const Record record = records[item];
  out[item] = zoo::rotate::Steps::by_shifts(record.value, record.count);
}

extern "C" void assay_primitive_rotr64(uint64_t* out, const uint64_t* in, size_t count) {
  static Scratch scratch;
  const size_t bytes = count * sizeof(Record);
  scratch.reserve(bytes);
  std::vector<Record> on_host(count);
  auto* records = scratch.as<Record>();
  pack<<<grid_for(count), kDefaultThreads>>>(records, in, count);
  check(cudaMemcpy(on_host.data(), records, bytes, cudaMemcpyDeviceToHost), "fetching records");
  check(cudaMemcpy(records, on_host.data(), bytes, cudaMemcpyHostToDevice), "sending records");
  unpack<<<grid_for(count), kDefaultThreads>>>(out, records, count);
  check_launch();
}
