#pragma once

#include <map>
#include <string>

#include "harness/device/device.h"
#include "harness/device/gpu_errors.h"

namespace assay {

// Poisoned allocations between guard zones. Where the driver allows, unmapped addresses lie beyond
// the guards, so that an access which jumps over one faults instead of hitting a neighbour.
class GpuMemory {
 public:
  GpuMemory(CUdevice device, const GpuErrors& errors, FindingLog& log);

  Address allocate(std::uint64_t size, const std::string& name, std::uint8_t poison);
  // Both need the device to be idle.
  void release(Address address);
  void check_guards();

 private:
  struct Block {
    AddressRange backed;
    bool isolated = false;
    std::uint64_t size = 0;
    std::uint8_t guard = 0;
    std::string name;
  };

  std::optional<AddressRange> map_isolated(std::uint64_t size);
  std::optional<AddressRange> map_plain(std::uint64_t size);
  void check_guards(Address address, const Block& block);

  const GpuErrors& errors_;
  FindingLog& log_;
  CUmemAllocationProp properties_{};
  std::size_t granule_ = 0;  // 0 if the driver cannot map memory piecewise
  CUstream stream_ = nullptr;
  std::uint8_t next_guard_ = 0x31;
  std::map<Address, Block> blocks_;
};

}  // namespace assay
