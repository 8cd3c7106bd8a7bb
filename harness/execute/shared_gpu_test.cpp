#include "harness/execute/shared_gpu.h"

#include <unistd.h>

#include <algorithm>
#include <latch>

#include "harness/e2e/matchers.h"

namespace assay {
namespace {

constexpr double kGibibyte = 1 << 30;

// The first `expected` Jobs wait for each other, and so never end unless all are let in.
unsigned most_at_once(std::uint64_t gibibytes, unsigned most_jobs, double plain_bytes,
                      unsigned expected) {
  SharedGpu gpu(gibibytes << 30, most_jobs);
  std::latch first(expected);
  std::mutex mutex;
  unsigned started = 0, inside = 0, most = 0;
  parallel_for(48, 16, [&](std::size_t) {
    gpu.run(plain_bytes, [&](std::unique_ptr<Worker>&) {
      std::unique_lock lock(mutex);
      most = std::max(most, ++inside);
      const bool waits = ++started <= expected;
      lock.unlock();
      if (waits) first.arrive_and_wait();
      usleep(200);
      lock.lock();
      --inside;
      return JobResult();
    });
  });
  return most;
}

TEST(SharedGpu, AdmitsAsManyJobsAsItsMemoryHolds) {
  EXPECT_EQ(most_at_once(78, 16, 6 * kGibibyte, 4), 4);
  EXPECT_EQ(most_at_once(78, 16, kGibibyte, 8), 8);
  EXPECT_EQ(most_at_once(139, 16, 6 * kGibibyte, 7), 7);
  EXPECT_EQ(most_at_once(78, 4, 6 * kGibibyte, 4), 4);
  EXPECT_EQ(most_at_once(78, 1, kGibibyte, 1), 1);
  EXPECT_EQ(most_at_once(15, 16, 5 * kGibibyte, 1), 1);
  EXPECT_EQ(most_at_once(15, 16, kGibibyte, 2), 2);
}

TEST(SharedGpu, RunsAJobAloneIfOthersMayHaveTakenItsMemory) {
  for (const unsigned most_jobs : {1, 8}) {
    SharedGpu gpu(std::uint64_t{78} << 30, most_jobs);
    std::atomic<int> inside = 0;
    parallel_for(32, 8, [&](std::size_t index) {
      const bool is_greedy = index % 4 == 0;
      std::uint64_t runs = 0;
      const JobResult result = gpu.run(kGibibyte, [&](std::unique_ptr<Worker>&) {
        ++inside;
        usleep(200);
        EXPECT_TRUE(runs == 0 || inside == 1);
        --inside;
        return JobResult{.cases = ++runs, .lacked_gpu_memory = is_greedy};
      });
      EXPECT_EQ(result.cases, is_greedy && most_jobs != 1 ? 2 : 1);
    });
  }
}

// Each value of VERSION is a Job, and no two of them fit on the card.
TEST(SharedGpu, FailsNoKernelForMemoryThatAnotherJobHolds) {
  ASSAY_SKIP_WITHOUT_GPU();
  const auto check = [](const std::string& percent) {
    const e2e::Scratch folder;
    folder.write("k.cu", "#define PERCENT " + percent + R"(
      // assay: --vary VERSION=1,2,3
      #include <unistd.h>
      #include <cstdlib>
      __global__ void swap(unsigned* out, const unsigned* in, size_t count) {
        if (threadIdx.x < count) out[threadIdx.x] = __byte_perm(in[threadIdx.x], VERSION, 0x0123);
      }
      extern "C" void assay_primitive_byte_swap_u32(unsigned* out, const unsigned* in, size_t count) {
        static void* table;
        size_t free, total;
        cudaMemGetInfo(&free, &total);
        if (!table && (cudaMalloc(&table, total / 100 * PERCENT) != cudaSuccess || sleep(1))) abort();
        swap<<<1, 32>>>(out, in, count);
      })");
    return folder.check({"k.cu", "--cc", std::to_string(e2e::gpu_capability()), "--backend", "gpu",
                         "--depth", "quick", "--only", "count=1", "--jobs", "4"});
  };
  EXPECT_THAT(check("60"), e2e::PassesCleanly());
  EXPECT_THAT(check("110"), e2e::FailsWith(Kind::crash));
}

// Only the very first call goes wrong, and each later one asks in vain for more than there is.
TEST(SharedGpu, KeepsAFaultThatCameBeforeMemoryRanOut) {
  ASSAY_SKIP_WITHOUT_GPU();
  const e2e::Scratch folder;
  folder.write("k.cu", R"(
    #include <sys/stat.h>
    __global__ void swap(unsigned* out, const unsigned* in, size_t count, unsigned flip) {
      if (threadIdx.x < count) out[threadIdx.x] = __byte_perm(in[threadIdx.x], 0, 0x0123) ^ flip;
    }
    extern "C" void assay_primitive_byte_swap_u32(unsigned* out, const unsigned* in, size_t count) {
      const bool is_first = mkdir("called", 0700) == 0;
      void* table;
      if (!is_first && cudaMalloc(&table, size_t{1} << 40) != cudaSuccess) cudaGetLastError();
      swap<<<1, 32>>>(out, in, count, is_first);
    })");
  const auto check = [&] {
    return folder.check({"k.cu", "--cc", std::to_string(e2e::gpu_capability()), "--backend", "gpu",
                         "--depth", "quick", "--only", "count=1", "--jobs", "4"});
  };
  EXPECT_THAT(check(), e2e::FailsWith(Kind::mismatch));
  EXPECT_THAT(check(), e2e::Exits(0));
}

}  // namespace
}  // namespace assay
