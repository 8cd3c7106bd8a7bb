// An entry point that keeps its scratch memory: room left by a larger call must hide no overrun.
#include "harness/e2e/matchers.h"

namespace assay::e2e {
namespace {

using ::testing::AllOf;

// It keeps a copy of the first array. Some calls write a word after it, which needs a spare one.
constexpr const char* kKernel = R"(// assay: --only batch=1..300 --only length=1..40
  #include <algorithm>
  #include <cstdint>
  __global__ void scan(uint32_t* out, const uint32_t* in, volatile uint32_t* copy, size_t batch,
                       size_t length) {
    const size_t array = blockIdx.x * blockDim.x + threadIdx.x;
    if (array >= batch) return;
    uint32_t sum = 0;
    for (size_t i = array * length; i != (array + 1) * length; sum += in[i++]) out[i] = sum;
    if (array != 0) return;
    for (size_t i = 0; i != length; ++i) copy[i] = in[i];
    if (WRITES_AFTER) copy[length] = 0;
  }
  extern "C" void assay_exclusive_scan(uint32_t* out, const uint32_t* in, size_t batch, size_t length) {
    static uint32_t* copy;
    static size_t room;
    if (length > room) {
      cudaFree(copy);
      cudaMalloc(&copy, ((room = GROWN) + SPARE) * sizeof *copy);
    }
    scan<<<(batch + 31) / 32, 32>>>(out, in, copy, batch, length);
  })";

class KeptMemory : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu") {
      ASSAY_SKIP_WITHOUT_GPU();
    }
  }

  Result check(const std::string& growth, const std::string& late_write, int spare) const {
    folder.write("k.cu", "#define GROWN " + growth + "\n#define WRITES_AFTER (" + late_write +
                             ")\n#define SPARE " + std::to_string(spare) + "\n" + kKernel);
    return folder.check({"k.cu", "--cc", "90", "--backend", GetParam(), "--failures", "saved"});
  }

  const Scratch folder;
  const ResultMatcher overruns =
      AllOf(FailsWith(Kind::out_of_bounds), Exits(1, "no memory kept from a larger call"));
};

// A large batch comes after smaller ones of longer arrays.
TEST_P(KeptMemory, HidesNoOverrunInACallAfterALargerOne) {
  EXPECT_THAT(check("length", "batch == 259 && length < 40", 1), PassesCleanly());
  EXPECT_THAT(check("length", "batch == 259 && length < 40", 0),
              AllOf(overruns, Exits(1, "shrunk to: batch=259 length=1")));
  const std::filesystem::directory_iterator saved(folder.path() / "saved");
  EXPECT_THAT(folder.assay({"replay", saved->path()}), Exits(1, "[out-of-bounds]"));
}

TEST_P(KeptMemory, HidesNoneWhenItGrowsAheadOfTheNeed) {
  const std::string doubled = "std::max(length, 2 * room)";
  EXPECT_THAT(check(doubled, "length == 40", 1), PassesCleanly());
  EXPECT_THAT(check(doubled, "length == 40", 0), overruns);
}

INSTANTIATE_TEST_SUITE_P(OnEachBackend, KeptMemory, testing::Values("emulator", "gpu"),
                         [](const auto& backend) { return backend.param; });

}  // namespace
}  // namespace assay::e2e
