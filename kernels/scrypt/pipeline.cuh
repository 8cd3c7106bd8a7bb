// Two streams, each with its own pinned buffer and device buffers, so that one copies while the
// other computes. They share a scratchpad, so an event keeps their kernels apart.
#pragma once

#include "../common/streams.cuh"
#include "core.cuh"

namespace kernels::scrypt {

class Pipeline {
 public:
  static constexpr int kStreams = 2;

  explicit Pipeline(size_t most_hashes) {
    for (Side& side : sides_) {
      side.words.reserve(most_hashes * kItemBytes);
      check(cudaMallocHost(&side.pinned, most_hashes * kItemBytes), "allocating pinned memory");
    }
  }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() {
    for (Side& side : sides_) cudaFreeHost(side.pinned);
  }

  cudaStream_t stream(int side) const { return sides_[side].stream; }
  uint32_t* pinned(int side) const { return sides_[side].pinned; }

  void copy_in(int side, const uint32_t* host, size_t hashes) const {
    copy(side, words(side), host, hashes, cudaMemcpyHostToDevice);
  }

  void copy_out(int side, uint32_t* host, size_t hashes) const {
    copy(side, host, words(side), hashes, cudaMemcpyDeviceToHost);
  }

  void copy(int side, uint32_t* to, const uint32_t* from, size_t hashes,
            cudaMemcpyKind kind) const {
    check(cudaMemcpyAsync(to, from, hashes * kItemBytes, kind, stream(side)), "copying hashes");
  }

  // `queue(batch, stream)` queues the kernels.
  template <class Queue>
  void compute(int side, size_t hashes, uint32_t n, Queue queue) {
    scratchpad_free_.hold_back(stream(side));
    queue(romix::Batch{words(side), words(side), hashes, n}, stream(side));
    scratchpad_free_.record(stream(side));
  }

  void wait(int side) const { check(cudaStreamSynchronize(stream(side)), "waiting for a stream"); }

 private:
  struct Side {
    Stream stream;
    Scratch words;
    uint32_t* pinned = nullptr;
  };

  uint32_t* words(int side) const { return sides_[side].words.as<uint32_t>(); }

  Side sides_[kStreams];
  Event scratchpad_free_;
};

}  // namespace kernels::scrypt
