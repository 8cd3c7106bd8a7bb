#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "harness/device/device.h"
#include "harness/model/capability.h"
#include "harness/ptx/module.h"

namespace assay::emulator {

inline constexpr unsigned kLanes = 32;
using LaneMask = std::uint32_t;  // bit i stands for lane i
inline constexpr LaneMask kAllLanes = 0xffffffff;

// Dense, and unique among all the modules that a device ever loads.
using InstructionId = std::uint32_t;

struct Site {
  std::string text;                    // "st.shared.u32 [%r9], %r8"
  ptx::SourceLine source;              // the innermost line that is in a user's file
  std::vector<ptx::SourceLine> chain;  // the instruction's own line, then where it was inlined
};

// Lives as long as the device, and knows unloaded modules too.
class Sites {
 public:
  virtual ~Sites() = default;
  virtual Site site(InstructionId instruction) const = 0;
};

// An allocation, a module's variable, mapped host memory, or a block's shared array.
// A global one stays at this place in memory as long as the device lives, even once released.
struct Buffer {
  std::string name;
  ptx::Space space = ptx::Space::global;  // global, constant or shared
  // Global and constant: dense and never reused. Shared: its index in LaunchEvent::shared_arrays.
  std::uint32_t id = 0;
  // Shared: where it starts if the block's arrays are packed into LaunchEvent::shared_bytes.
  Address address = 0;
  std::uint64_t size = 0;
  // The counter of grid.sync(), whose top bit flips when the last block arrives.
  bool is_grid_barrier = false;
};

struct LaunchEvent {
  std::string kernel;  // as the source names it
  Dim3 grid, block;
  bool lockstep = false;
  bool sample_blocks = false;
  std::span<const Buffer> shared_arrays;  // valid until the launch ends
  std::uint32_t shared_bytes = 0;
  std::string_view symbol;  // the kernel's mangled name
};

struct BlockId {
  std::uint64_t index = 0;  // x + grid.x * (y + grid.y * z)
  // Small, distinct among the blocks that are running, and used again after a block ends.
  std::uint32_t slot = 0;
};

// Lane i is thread 32 * warp + i of its block, where threads count as x + block.x * (y + ...).
struct WarpEvent {
  BlockId block;
  std::uint32_t warp = 0;
  LaneMask lanes = 0;  // those that take part; never none
  // Inside a toolkit function that was not inlined (-G), this is the user's call of it.
  InstructionId instruction = 0;
};

enum class AccessKind : std::uint8_t { load, store, atomic };
// `cached_globally` is .cg or .cv. An atomic with no ordering of its own is relaxed.
enum class Order : std::uint8_t {
  weak,
  cached_globally,
  is_volatile,
  relaxed,
  acquire,
  release,
  acquire_release,
  sequential,  // fence.sc and membar
};
enum class Scope : std::uint8_t { block, device, system };

// An access to global or shared memory that is in bounds and aligned to its size. If the lanes of
// one instruction reach several buffers, each buffer has an event. Arrays are indexed by lane, hold
// garbage for lanes that take no part, and are valid during the call alone.
struct MemoryEvent : WarpEvent {
  const Buffer* buffer = nullptr;
  const std::uint64_t* offsets = nullptr;  // from the buffer's start
  std::uint32_t size = 0;                  // bytes a lane: 1, 2, 4, 8, 16 or 32
  AccessKind kind = AccessKind::load;
  Order order = Order::weak;
  Scope scope = Scope::system;  // means nothing for a weak access
  bool non_coherent = false;    // ld.global.nc, or a texture fetch
  bool reduction = false;       // red: an atomic whose thread never sees the old value
  bool contiguous = false;      // all 32 lanes, with offsets[i] == offsets[0] + i * size
  LaneMask wrote = 0;  // none for a load; `lanes` for the rest, less those whose CAS failed
  // Lane i's `size` bytes are at values + i * size: those loaded, or those left in memory.
  const std::uint8_t* values = nullptr;
  // The buffer's bytes. A store is announced before it changes them; an atomic, whose lanes take
  // turns in ascending order, afterwards. Bytes that nothing has written hold garbage.
  const std::uint8_t* contents = nullptr;
  // For an atomic, and for a store that is heard too late for `contents`: what each lane found,
  // laid out as `values`.
  const std::uint8_t* found = nullptr;
  bool frees = false;  // a store that stands for free()

  const std::uint8_t* overwritten_by(unsigned lane) const {
    return found != nullptr ? found + lane * size : contents + offsets[lane];
  }
};

struct FenceEvent : WarpEvent {
  Order order = Order::sequential;  // or acquire, release, acquire_release
  Scope scope = Scope::device;
};

// A block barrier completes. Its waiting threads have not yet gone on.
struct BarrierEvent {
  struct Arrival {
    std::uint32_t warp = 0;
    LaneMask lanes = 0;
    InstructionId instruction = 0;
    bool waits = true;  // false for bar.arrive
  };
  BlockId block;
  std::uint32_t barrier = 0;          // 0 to 15
  bool whole_block = true;            // no thread count was given
  std::span<const Arrival> arrivals;  // a warp has several if its lanes came apart
  std::span<const LaneMask> exited;   // by warp: threads that exist and have ended
};

// Lanes meet. `lanes` are those that arrived, from whichever paths.
struct WarpSyncEvent : WarpEvent {
  // True for bar.warp.sync. False for a shuffle, vote, match or redux, which order no memory.
  bool orders_memory = true;
};

// One register that an instruction wrote. Predicates are left out.
struct RegisterEvent : WarpEvent {
  const std::uint32_t* narrow = nullptr;  // by lane, if it has 32 bits or fewer
  const std::uint64_t* wide = nullptr;    // by lane, otherwise
};

// Hears what the emulator does, a warp at a time and in the order in which it happens. Local,
// constant and parameter memory are private or read-only, and make no events.
class Observer {
 public:
  // Events that slow every instruction down, so they are sent only to those who ask.
  struct Wants {
    bool instructions = false;
    bool registers = false;
    // False if it need not hear of accesses that are known to conflict with no other, nor of a
    // launch that has only those. A launch in which it finds anything is then run again in full.
    bool every_event = true;
  };

  virtual ~Observer() = default;
  // Asked at the start of each launch.
  virtual Wants wants() const { return {}; }

  // Called once, by make_device().
  virtual void attach(const Sites& /*sites*/, Capability /*capability*/, FindingLog& /*log*/) {}
  // module.instructions[i] has the id first + i. The module lives as long as the device.
  virtual void module_loaded(const ptx::Module& /*module*/, InstructionId /*first*/) {}
  virtual void allocated(const Buffer& /*buffer*/) {}
  virtual void released(const Buffer& /*buffer*/) {}

  virtual void launch_began(const LaunchEvent& /*launch*/) {}
  // Also after a fatal finding, and then some blocks have not ended.
  virtual void launch_ended() {}
  virtual void block_began(BlockId /*block*/) {}
  virtual void block_ended(BlockId /*block*/) {}

  virtual void accessed(const MemoryEvent& /*access*/) {}
  virtual void fenced(const FenceEvent& /*fence*/) {}
  // Lanes reach bar.arrive and go on. barrier_completed() lists them again later.
  virtual void barrier_signalled(const WarpEvent& /*arrival*/, std::uint32_t /*barrier*/) {}
  virtual void barrier_completed(const BarrierEvent& /*barrier*/) {}
  virtual void warp_synced(const WarpSyncEvent& /*sync*/) {}
  // griddepcontrol.wait: the kernels that this launch depends on have ended.
  virtual void waited_for_dependency(const WarpEvent& /*wait*/) {}
  // Below 7.0: from now on these lanes run, and the rest of their warp waits on other paths.
  virtual void path_changed(const WarpEvent& /*path*/) {}
  virtual void exited(const WarpEvent& /*exit*/) {}

  // In these two, `instruction` is always the one that ran. `lanes` of executed() are those that
  // reached it, whatever its guard says.
  virtual void executed(const WarpEvent& /*instruction*/) {}
  virtual void wrote_register(const RegisterEvent& /*write*/) {}
};

// "thread 5 of block 2", or "thread (5,1,0) of block (2,3,0)" where there are more dimensions.
std::string describe_thread(Dim3 grid, Dim3 block, std::uint64_t block_index, std::uint32_t thread);

}  // namespace assay::emulator
