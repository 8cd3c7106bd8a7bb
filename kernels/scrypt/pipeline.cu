// A miner's pipeline: batches pass through pinned host memory on two streams in turn.
#include "pipeline.cuh"

using namespace kernels;
using namespace kernels::scrypt;

extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) {
  constexpr size_t kFewestBatches = 3;  // So that a stream's buffers are used again.
  static Scratch scratch;
  const size_t piece = scratch.reserve_some(divide_up(count, kFewestBatches),
                                            romix::scratchpad_bytes_per_hash<FourLanes>(n));
  const auto queue = [](const romix::Batch& batch, cudaStream_t stream) {
    romix::Schedule schedule;
    schedule.stream = stream;
    romix::queue<FourLanes>(batch, romix::OneAllocation{scratch.as<uint4>()}, schedule);
  };

  Pipeline pipeline(piece);
  check(cudaStreamSynchronize(nullptr), "waiting for the input");
  int side = 0;
  in_batches(out, in, count, n, piece, [&](const romix::Batch& batch) {
    uint32_t* pinned = pipeline.pinned(side);
    pipeline.copy(side, pinned, batch.in, batch.count, cudaMemcpyDeviceToHost);
    pipeline.copy_in(side, pinned, batch.count);
    pipeline.compute(side, batch.count, batch.n, queue);
    pipeline.copy_out(side, pinned, batch.count);
    pipeline.copy(side, batch.out, pinned, batch.count, cudaMemcpyHostToDevice);
    side = 1 - side;
  });
  for (side = 0; side < Pipeline::kStreams; ++side) pipeline.wait(side);
}
