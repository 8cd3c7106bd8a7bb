#include "harness/device/gpu_memory.h"

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

namespace assay {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using enum GpuMemory::Owner;

class GuardedMemory : public testing::Test {
 protected:
  static std::uint8_t* bytes_at(Address address) {
    return reinterpret_cast<std::uint8_t*>(address);
  }

  static bool is_mapped(Address address) {
    return msync(bytes_at(address - address % sysconf(_SC_PAGESIZE)), 1, MS_ASYNC) == 0;
  }

  // Once loaded, it answers to the real driver's name.
  void* driver = dlopen(ASSAY_HOST_DRIVER, RTLD_NOW);
  FindingLog log;
  std::atomic<bool> lacked_memory = false;
  GpuErrors errors{log, &lacked_memory};
  GpuMemory memory{0, errors, log};
};

TEST_F(GuardedMemory, AKeptMappingIsPoisonedAndGuardedAfresh) {
  const Address first = memory.allocate(5000, "out", 0xa5, caller);
  std::fill_n(bytes_at(first), 5000, 7);
  memory.release(first);
  const Address second = memory.allocate(100, "out", 0x5a, caller);
  ASSERT_TRUE(second > first && second < first + 5000) << "the mapping was not kept";
  EXPECT_THAT(Bytes(bytes_at(second), bytes_at(second + 100)), Each(0x5a));
  memory.check_guards();
  EXPECT_THAT(log.take(), IsEmpty());

  for (const auto& [address, message] :
       {std::pair(second - 1, "write at out-1, outside its 100 bytes"),
        std::pair(second + 100, "write at out+100, outside its 100 bytes")}) {
    *bytes_at(address) = 0;
    memory.check_guards();
    EXPECT_THAT(log.take(), ElementsAre(Field(&Finding::message, message)));
  }
}

TEST_F(GuardedMemory, TellsWhenTheCardHasTooLittle) {
  EXPECT_NE(memory.allocate(100, "out", 0xa5, caller), 0);
  EXPECT_FALSE(lacked_memory);
  EXPECT_EQ(memory.allocate(std::uint64_t{1} << 40, "table", 0xa5, host_code), 0);
  EXPECT_TRUE(lacked_memory);
}

TEST_F(GuardedMemory, NothingThatWasReleasedIsMappedWhenAKernelRuns) {
  const Address argument = memory.allocate(100, "out", 0xa5, caller);
  const Address scratch = memory.allocate(100, "scratch", 0xa5, host_code);
  memory.release(argument);
  memory.release(scratch);
  EXPECT_FALSE(is_mapped(scratch));
  EXPECT_TRUE(is_mapped(argument));
  memory.unmap_spares();
  EXPECT_FALSE(is_mapped(argument));
}

}  // namespace
}  // namespace assay
