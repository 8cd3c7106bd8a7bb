// A correct scrypt core, one thread a hash: one launch fills the scratchpads and a second reads
// them through the read-only cache. A fault derives from Steps and replaces one of them.
#pragma once

#include "../../common/grid.cuh"
#include "../../common/memory.cuh"
#include "../../common/scratch.cuh"
#include "../../romix/cores.cuh"

using namespace kernels;

namespace zoo::scrypt {

using Entry = Words<32>;
using Salsa8 = romix::Core<romix::Salsa, 8>;

constexpr unsigned kThreads = 32;

struct Job {
  Entry* out;
  const Entry* in;
  Entry* parked;  // each hash's state between the two phases
  uint8_t* scratch;
  size_t count;
  uint32_t n;
};

enum Phases { kFill = 1, kRevisit = 2 };

template <class S, int Which>
__global__ void run_phases(Job job) {
  const size_t item = thread_index();
  if (item >= job.count) return;
  auto* pad = reinterpret_cast<Entry*>(job.scratch + S::pad_offset(item, job.n));
  Entry x = load_words<Entry::kSize>((Which & kFill ? job.in : job.parked) + item);
#pragma unroll 1
  for (uint32_t i = 0; Which & kFill && i < job.n; ++i) {
    store_words(pad + i, x);
    x = romix::block_mix<Salsa8>(x);
  }
#pragma unroll 1
  for (uint32_t i = 0; Which & kRevisit && i < job.n; ++i) {
    const Entry* entry = pad + (x[16] & (job.n - 1));
    x = romix::block_mix<Salsa8>(x ^ load_words<Entry::kSize>(entry, ReadOnlyReads{}));
  }
  store_words((Which & kRevisit ? job.out : job.parked) + item, x);
}

struct Steps {
  __device__ static size_t pad_offset(size_t item, uint32_t n) { return item * n * sizeof(Entry); }

  static uint32_t entries(size_t n) { return n; }
  static Entry* parking(Entry* out, const Entry* /*in*/) { return out; }
  template <class S>
  static void queue(const Job& job) {
    run_phases<S, kFill><<<grid_for(job.count, kThreads), kThreads>>>(job);
    run_phases<S, kRevisit><<<grid_for(job.count, kThreads), kThreads>>>(job);
  }
};

template <class S>
void run(Entry* out, const Entry* in, size_t count, size_t n) {
  static Scratch scratch;
  const uint32_t entries = S::entries(n);
  const size_t piece = scratch.reserve_some(count, entries * sizeof(Entry));
  in_pieces(count, piece, [&](size_t first, size_t hashes) {
    S::template queue<S>({out + first, in + first, S::parking(out + first, in + first),
                          scratch.as<uint8_t>(), hashes, entries});
    check_launch();
  });
}

}  // namespace zoo::scrypt

#define EXPORT_SCRYPT(Steps)                                                                     \
  extern "C" void assay_scrypt_core(uint32_t* out, const uint32_t* in, size_t count, size_t n) { \
    zoo::scrypt::run<Steps>(reinterpret_cast<zoo::scrypt::Entry*>(out),                          \
                            reinterpret_cast<const zoo::scrypt::Entry*>(in), count, n);          \
  }
