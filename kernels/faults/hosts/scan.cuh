// A correct exclusive scan in three launches: sum each segment of an array, turn the sums into
// offsets, scan each segment. A fault derives from Steps and replaces one of them.
#pragma once

#include "../../common/grid.cuh"
#include "../../common/lanes.cuh"
#include "../../common/scratch.cuh"
#include "../../common/streams.cuh"

using namespace kernels;

namespace zoo::scan {

constexpr unsigned kWarps = 2;
constexpr unsigned kThreads = kWarps * kWarpSize;
constexpr size_t kShortestSegment = 4 * kThreads;
constexpr size_t kMostSegments = 512;

// A warp's row of shared memory: zeros for its first lanes to add, then a word for each lane.
constexpr unsigned kZeros = kWarpSize / 2;
constexpr unsigned kRowWords = kZeros + kWarpSize;

struct Segment {
  size_t index, in_array, begin, end;
};

struct Job {
  uint32_t* out;
  const uint32_t* in;
  size_t batch, length;
  size_t segment_words, segments_per_array;
  uint32_t *sums, *flags, *offsets;  // a word for each segment; the first two start as zero

  __host__ __device__ size_t segments() const { return batch * segments_per_array; }

  __device__ Segment segment(size_t index) const {
    const size_t in_array = index % segments_per_array;
    const size_t array = index / segments_per_array * length;
    const size_t begin = array + in_array * segment_words;
    return {index, in_array, begin, min(begin + segment_words, array + length)};
  }

  // This thread's part of a segment's sum.
  __device__ uint32_t share_of(const Segment& segment) const {
    uint32_t sum = 0;
    for (size_t i = segment.begin + threadIdx.x; i < segment.end; i += kThreads) sum += in[i];
    return sum;
  }
};

template <class S>
__global__ void sum_segments(Job job) {
  if (block_index() < job.segments()) S::add_share(job, job.segment(block_index()));
}

__global__ void sums_to_offsets(uint32_t* offsets, const uint32_t* sums, Job job) {
  const size_t index = thread_index();
  if (index >= job.segments()) return;
  uint32_t offset = 0;
  for (size_t i = index - job.segment(index).in_array; i < index; ++i) offset += sums[i];
  offsets[index] = offset;
}

// The sum of the values of this lane and those before it.
template <class S>
__device__ uint32_t scan_warp(volatile uint32_t* own, uint32_t value) {
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    *own = value;
    S::sync_lanes();
    value += S::read(own - distance);
    S::sync_lanes();
  }
  return value;
}

template <class S>
__global__ void scan_segments(Job job) {
  extern __shared__ uint32_t rows[];
  __shared__ uint32_t warp_totals[kWarps];
  if (block_index() >= job.segments()) return;
  const Segment segment = job.segment(block_index());
  uint32_t* row = rows + warp_in_block() * S::row_words();
  S::clear_row(row);
  uint32_t carry = segment.in_array == 0 ? 0 : job.offsets[segment.index];
  for (size_t tile = segment.begin; tile < segment.end; tile += kThreads) {
    const size_t i = tile + threadIdx.x;
    const bool has_work = i < segment.end;
    const uint32_t value = has_work ? job.in[i] : 0;
    const uint32_t sum = scan_warp<S>(row + kZeros + lane_index(), value);
    if (lane_index() == kWarpSize - 1) warp_totals[warp_in_block()] = sum;
    S::publish_totals(has_work);
    if (has_work) job.out[i] = carry + S::warp_offset(warp_totals) + sum - value;
    carry += S::tile_total(warp_totals, value);
    S::finish_tile();
  }
}

struct Steps {
  __device__ static unsigned row_words() { return kRowWords; }
  __device__ static void clear_row(uint32_t* row) {
    if (lane_index() < kZeros) row[lane_index()] = 0;
  }
  __device__ static void sync_lanes() { sync_warp(); }
  __device__ static uint32_t read(const volatile uint32_t* word) { return *word; }
  __device__ static void publish_totals(bool /*has_work*/) { __syncthreads(); }
  __device__ static uint32_t warp_offset(const uint32_t* totals) {
    return warp_in_block() == 0 ? 0 : totals[0];
  }
  __device__ static uint32_t tile_total(const uint32_t* totals, uint32_t /*value*/) {
    return totals[0] + totals[1];
  }
  __device__ static void finish_tile() { __syncthreads(); }
  __device__ static void add_share(const Job& job, const Segment& segment) {
    atomicAdd(&job.sums[segment.index], job.share_of(segment));
  }

  static dim3 grid(const Job& job) { return grid_for(job.segments(), 1); }
  static size_t segment_words(size_t length) {
    return max(kShortestSegment, divide_up(length, kMostSegments));
  }
  static void clear(void* words, size_t bytes, cudaStream_t stream) {
    check(cudaMemsetAsync(words, 0, bytes, stream), "clearing the sums");
  }
  static uint32_t* place_offsets(uint32_t* /*sums*/, uint32_t* spare) { return spare; }
  template <class S>
  static void queue_offsets(const Job& job, cudaStream_t stream) {
    sum_segments<S><<<grid_for(job.segments(), 1), kThreads, 0, stream>>>(job);
    sums_to_offsets<<<grid_for(job.segments()), kDefaultThreads, 0, stream>>>(job.offsets, job.sums,
                                                                              job);
  }
  static void await_offsets(const Event& ready) { ready.hold_back(nullptr); }
};

template <class S>
void find_offsets(Job& job) {
  static Scratch scratch;
  const size_t segments = job.segments();
  scratch.reserve(3 * segments * sizeof(uint32_t));
  job.sums = scratch.as<uint32_t>();
  job.flags = job.sums + segments;
  job.offsets = S::place_offsets(job.sums, job.flags + segments);

  Stream side;
  Event input_ready, offsets_ready;
  input_ready.record(nullptr);
  input_ready.hold_back(side);
  S::clear(job.sums, 2 * segments * sizeof(uint32_t), side);
  S::template queue_offsets<S>(job, side);
  offsets_ready.record(side);
  S::await_offsets(offsets_ready);
}

template <class S>
void run(uint32_t* out, const uint32_t* in, size_t batch, size_t length) {
  const size_t segment_words = S::segment_words(length);
  Job job{out, in, batch, length, segment_words, divide_up(length, segment_words), {}, {}, {}};
  if (job.segments_per_array > 1) find_offsets<S>(job);
  scan_segments<S><<<S::grid(job), kThreads, kWarps * kRowWords * sizeof(uint32_t)>>>(job);
  check_launch();
}

}  // namespace zoo::scan

#define EXPORT_SCAN(Steps)                                                              \
  extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch, \
                                       size_t length) {                                 \
    zoo::scan::run<Steps>(out, in, batch, length);                                      \
  }
