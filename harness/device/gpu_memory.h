#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/device/device.h"
#include "harness/device/gpu_errors.h"

namespace assay {

// Poisoned allocations between guard zones. Where the driver allows, unmapped addresses lie beyond
// the guards, so that an access which jumps over one faults instead of hitting a neighbour.
class GpuMemory {
 public:
  enum class Owner { host_code, caller };

  GpuMemory(CUdevice device, const GpuErrors& errors, FindingLog& log);

  Address allocate(std::uint64_t size, const std::string& name, std::uint8_t poison, Owner owner);
  // Both need the device to be idle.
  void release(Address address);
  void check_guards();
  // Mapping costs more than most calls, so a caller's released buffers are kept for the next
  // call's. The rest must go before a kernel runs, so that a stale pointer faults.
  void unmap_spares();

 private:
  struct Block {
    AddressRange backed;
    bool isolated = false;
    Owner owner = Owner::host_code;
    std::uint64_t size = 0;
    std::uint8_t guard = 0;
    std::string name;
  };

  std::optional<AddressRange> take_spare(std::uint64_t size);
  std::optional<AddressRange> map_isolated(std::uint64_t size);
  std::optional<AddressRange> map_plain(std::uint64_t size);
  void unmap_isolated(AddressRange backed);
  void check_guards(Address address, const Block& block);

  const GpuErrors& errors_;
  FindingLog& log_;
  CUmemAllocationProp properties_{};
  std::size_t granule_ = 0;  // 0 if the driver cannot map memory piecewise
  CUstream stream_ = nullptr;
  std::uint8_t next_guard_ = 0x31;
  std::map<Address, Block> blocks_;
  std::vector<AddressRange> spares_;
};

}  // namespace assay
