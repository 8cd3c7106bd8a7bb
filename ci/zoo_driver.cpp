// Calls a zoo file's entry points at a sweep of sizes, for compute-sanitizer to watch. Buffers are
// exact and outputs are copied back, so that each of its tools has its best chance.
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdlib>
#include <random>
#include <vector>

extern "C" {
[[gnu::weak]] void assay_blake2s(void*, const void*, size_t, size_t);
[[gnu::weak]] void assay_blake2s_search(void*, const void*, const void*, size_t, size_t, size_t);
[[gnu::weak]] void assay_exclusive_scan(void*, const void*, size_t, size_t);
[[gnu::weak]] void assay_primitive_rotr64(void*, const void*, size_t);
[[gnu::weak]] void assay_scrypt_core(void*, const void*, size_t, size_t);
}

namespace {

class Buffer {
 public:
  explicit Buffer(size_t bytes) : host_(bytes) { cudaMalloc(&device_, bytes); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { cudaFree(device_); }

  void* get() const { return device_; }

  void* randomised() {
    static std::mt19937 random(1);
    for (std::uint8_t& byte : host_) byte = random();
    cudaMemcpy(device_, host_.data(), host_.size(), cudaMemcpyHostToDevice);
    return device_;
  }

  void fetch(size_t bytes) {
    if (cudaMemcpy(host_.data(), device_, bytes, cudaMemcpyDeviceToHost) != cudaSuccess) {
      std::exit(EXIT_FAILURE);
    }
  }
  void fetch() { fetch(host_.size()); }

 private:
  void* device_ = nullptr;
  std::vector<std::uint8_t> host_;
};

template <class Entry, class... Sizes>
void call(Entry entry, size_t out_bytes, size_t in_bytes, Sizes... sizes) {
  if (entry == nullptr) return;
  Buffer out(out_bytes), in(in_bytes);
  entry(out.get(), in.randomised(), sizes...);
  out.fetch();
}

void hash(size_t count, size_t length) {
  call(assay_blake2s, count * 32, count * length, count, length);
}

void scan(size_t batch, size_t length) {
  call(assay_exclusive_scan, batch * length * 4, batch * length * 4, batch, length);
}

void scrypt(size_t count, size_t n) { call(assay_scrypt_core, count * 128, count * 128, count, n); }

void search(size_t count) {
  if (assay_blake2s_search == nullptr) return;
  Buffer out((count + 1) * 4), header(80), target(32);
  cudaMemset(target.get(), 0x7f, 32);
  assay_blake2s_search(out.get(), header.randomised(), target.get(), 0, count, 0);
  out.fetch(4);
}

}  // namespace

// With any argument it adds the large sizes, which only the faster tools can finish.
int main(int argc, char** /*argv*/) {
  for (const size_t count : {1, 33, 1500}) {
    for (const size_t length : {80, 3, 64, 129}) hash(count, length);
    for (const size_t length : {1, 33, 64, 100, 1000}) scan(count % 64, length);
    call(assay_primitive_rotr64, count * 8, count * 16, count);
    scrypt(count, 4);
    search(count);
  }
  scrypt(8192 + 64, 2);
  if (argc == 1) return 0;
  hash(1, 65537);
  scan(65537, 1);
  scrypt(32768 + 64, 1024);
}
