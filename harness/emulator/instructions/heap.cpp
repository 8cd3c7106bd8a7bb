#include <fmt/core.h>

#include "harness/emulator/access.h"
#include "harness/emulator/instructions/families.h"
#include "harness/emulator/run/grid.h"

// A kernel's malloc and free, which new and delete call too.
namespace assay::emulator {
namespace heap {
namespace {

constexpr u64 kLeastAlignment = 16;

// The inputs are the size, and perhaps the alignment.
void run_malloc(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  warp.grid().require_no_attempt();
  for (const Reg input : op.in) warp.require_defined(input, Use::branch);
  if (warp.block().abandoned) return;
  Machine& machine = warp.machine();
  const std::string name =
      fmt::format("(malloc at {})", machine.modules.place(warp.instruction_at(warp.at)));
  for (const unsigned lane : EachLane(warp.lanes)) {
    const u64 size = warp.bits(op.in[0], lane);
    const u64 alignment = std::max(warp.bits(op.in[1], lane), kLeastAlignment);
    const Region* region = !std::has_single_bit(alignment)
                               ? nullptr
                               : machine.announce(machine.memory.allocate_on_heap(
                                     {.name = name, .size = size}, alignment));
    if (op.out[0]) warp.set(op.out[0], lane, {region == nullptr ? 0 : region->start});
    if (region != nullptr) warp.changed_state();
  }
}

// The block may be handed out again at once, so free() races with whatever a store to it would.
void overwrite(Warp& warp, unsigned lane, const Region& region) {
  Packet packet;
  Addresses addresses{};
  for (u64 at = 0; at < region.buffer.size;) {
    const auto size =
        static_cast<u8>(std::bit_floor(std::min(region.buffer.size - at, kLeastAlignment)));
    for (unsigned i = 0; i < size; ++i) packet.bytes[lane * size + i] = ~region.data()[at + i];
    addresses[lane] = region.start + at;
    store(warp, Access{.space = ptx::Space::global, .size = size, .frees = true}, lane_bit(lane),
          addresses, packet);
    at += size;
  }
}

void report_invalid_free(RunningWarp& warp, unsigned lane, Address address) {
  if (warp.grid().is_repeat(Kind::invalid_free, warp.instruction_at(warp.at), 0)) return;
  const Region* near = warp.machine().memory.nearest(address);
  const bool is_inside = near != nullptr && (near->holds(address, 1) || near->start == address);
  const std::string what =
      !is_inside             ? fmt::format("{:#x}, which did not come from malloc", address)
      : !is_on_heap(address) ? near->buffer.name + ", which is not on the device's heap"
      : address == near->start
          ? near->buffer.name + ", which has been freed"
          : fmt::format("{}+{}, which is not its start", near->buffer.name, address - near->start);
  warp.report(warp.finding(Kind::invalid_free,
                           fmt::format("{} frees {}", warp.describe(lane), what),
                           "A kernel may free only what a kernel's malloc or new returned, and one "
                           "thread must do so once. Memory from cudaMalloc is for cudaFree."));
}

void run_free(Warp& plain_warp, const Op& op) {
  RunningWarp& warp = running(plain_warp);
  Grid& grid = warp.grid();
  grid.require_no_attempt();
  Addresses addresses;
  for (const unsigned lane : EachLane(compute_addresses(warp, op.in[0], 0, addresses))) {
    const Address address = addresses[lane];
    if (address == 0) continue;
    Region* region = is_on_heap(address) ? grid.machine.memory.find(address) : nullptr;
    if (region == nullptr || region->start != address) {
      report_invalid_free(warp, lane, address);
      continue;
    }
    if (!grid.sampling) overwrite(warp, lane, *region);
    grid.release(*region);
  }
}

}  // namespace
}  // namespace heap

void add_heap_family(InstructionSet& set) {
  set.add_function("malloc", decode_library_call<heap::run_malloc, 1>);
  set.add_function("__cuda_syscall_aligned_malloc", decode_library_call<heap::run_malloc, 2>);
  set.add_function("free", decode_library_call<heap::run_free, 1>);
}

}  // namespace assay::emulator
