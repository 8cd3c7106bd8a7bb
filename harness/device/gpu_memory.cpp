#include "harness/device/gpu_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace assay {
namespace {

constexpr std::uint64_t kGuardBytes = 16384;
// Textures ask for more than cudaMalloc promises, and real allocations give it.
constexpr std::uint64_t kAlignment = 512;
// An isolated block takes at least a granule of 2 MiB, which many small ones cannot afford.
constexpr std::size_t kMostSmallIsolated = 128;
constexpr std::uint64_t kLargestSpare = 32 << 20;

}  // namespace

GpuMemory::GpuMemory(CUdevice device, const GpuErrors& errors, FindingLog& log)
    : errors_(errors), log_(log) {
  errors_.check(ASSAY_DRIVER(cuStreamCreate)(&stream_, CU_STREAM_NON_BLOCKING));
  properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties_.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties_.location.id = device;
  if (ASSAY_DRIVER(cuMemGetAllocationGranularity)(
          &granule_, &properties_, CU_MEM_ALLOC_GRANULARITY_MINIMUM) != CUDA_SUCCESS) {
    granule_ = 0;
  }
}

std::optional<AddressRange> GpuMemory::take_spare(std::uint64_t size) {
  const auto found = std::find_if(spares_.begin(), spares_.end(), [&](AddressRange spare) {
    return spare.end - spare.begin == round_up(size, granule_);
  });
  if (found == spares_.end()) return std::nullopt;
  const AddressRange spare = *found;
  spares_.erase(found);
  return spare;
}

std::optional<AddressRange> GpuMemory::map_isolated(std::uint64_t size) {
  size = round_up(size, granule_);
  CUmemGenericAllocationHandle handle = 0;
  if (!errors_.check_allocation(ASSAY_DRIVER(cuMemCreate)(&handle, size, &properties_, 0)))
    return std::nullopt;
  CUdeviceptr reserved = 0;
  errors_.check(ASSAY_DRIVER(cuMemAddressReserve)(&reserved, size + 2 * granule_, 0, 0, 0));
  const Address begin = reserved + granule_;
  const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  errors_.check(ASSAY_DRIVER(cuMemMap)(begin, size, 0, handle, 0));
  errors_.check(ASSAY_DRIVER(cuMemRelease)(handle));
  errors_.check(ASSAY_DRIVER(cuMemSetAccess)(begin, size, &access, 1));
  return AddressRange{begin, begin + size};
}

std::optional<AddressRange> GpuMemory::map_plain(std::uint64_t size) {
  CUdeviceptr begin = 0;
  if (!errors_.check_allocation(ASSAY_DRIVER(cuMemAlloc)(&begin, size))) return std::nullopt;
  return AddressRange{begin, begin + size};
}

void GpuMemory::unmap_isolated(AddressRange backed) {
  const auto [begin, end] = backed;
  errors_.check(ASSAY_DRIVER(cuMemUnmap)(begin, end - begin));
  errors_.check(ASSAY_DRIVER(cuMemAddressFree)(begin - granule_, end - begin + 2 * granule_));
}

void GpuMemory::unmap_spares() {
  for (const AddressRange spare : std::exchange(spares_, {})) unmap_isolated(spare);
}

Address GpuMemory::allocate(std::uint64_t size, const std::string& name, std::uint8_t poison,
                            Owner owner) {
  if (size > std::uint64_t{1} << 48) return 0;
  const std::uint64_t padded = round_up(size, kAlignment) + 2 * kGuardBytes;
  const bool isolated = granule_ != 0 && (size >= granule_ || blocks_.size() < kMostSmallIsolated);
  std::optional<AddressRange> backed;
  if (isolated && owner == Owner::caller) backed = take_spare(padded);
  if (!backed) backed = isolated ? map_isolated(padded) : map_plain(padded);
  if (!backed) return 0;

  // Guards differ between blocks, or copying past the ends of two would leave no trace.
  do next_guard_ += 0x3b;
  while (next_guard_ == poison || next_guard_ == 0 || next_guard_ == 0xff);
  const Address address = backed->end - padded + kGuardBytes;
  const auto set = ASSAY_DRIVER(cuMemsetD8Async);
  // Host code may use the memory at once, in any stream.
  CUstream stream = owner == Owner::caller ? nullptr : stream_;
  errors_.check(set(address - kGuardBytes, next_guard_, kGuardBytes, stream));
  if (size != 0) errors_.check(set(address, poison, size, stream));
  errors_.check(set(address + size, next_guard_, backed->end - address - size, stream));
  if (owner == Owner::host_code) errors_.check(ASSAY_DRIVER(cuStreamSynchronize)(stream));
  blocks_[address] = {*backed, isolated, owner, size, next_guard_, name};
  return address;
}

void GpuMemory::release(Address address) {
  const Block block = blocks_.at(address);
  check_guards(address, block);
  blocks_.erase(address);
  const auto [begin, end] = block.backed;
  if (!block.isolated) return errors_.check(ASSAY_DRIVER(cuMemFree)(begin));
  if (block.owner == Owner::caller && end - begin <= kLargestSpare)
    return spares_.push_back(block.backed);
  unmap_isolated(block.backed);
}

void GpuMemory::check_guards() {
  for (const auto& [address, block] : blocks_) check_guards(address, block);
}

void GpuMemory::check_guards(Address address, const Block& block) {
  for (const AddressRange zone : {AddressRange{address - kGuardBytes, address},
                                  AddressRange{address + block.size, block.backed.end}}) {
    Bytes bytes(zone.end - zone.begin);
    errors_.check(ASSAY_DRIVER(cuMemcpyDtoH)(bytes.data(), zone.begin, bytes.size()));
    const auto changed = std::find_if(bytes.begin(), bytes.end(),
                                      [&](std::uint8_t byte) { return byte != block.guard; });
    if (changed == bytes.end()) continue;
    const auto offset = static_cast<std::int64_t>(zone.begin - address) + (changed - bytes.begin());
    log_.add({.kind = Kind::out_of_bounds,
              .message = fmt::format("write at {}{:+}, outside its {} bytes", block.name, offset,
                                     block.size),
              .advice = "The emulator names the line and the thread: run with --backend emulator.",
              .topic = block.name});
    errors_.check(ASSAY_DRIVER(cuMemsetD8)(zone.begin, block.guard, bytes.size()));
  }
}

}  // namespace assay
