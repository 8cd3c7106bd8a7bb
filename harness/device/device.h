#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/base/bytes.h"
#include "harness/model/finding.h"

namespace assay {

using Address = std::uint64_t;
using ModuleId = std::uint32_t;
using KernelId = std::uint32_t;
using StreamId = std::uint64_t;  // 0 is the default stream
using EventId = std::uint64_t;

struct AddressRange {
  Address begin = 0;
  Address end = 0;
  bool operator==(const AddressRange&) const = default;
};

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;
  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
};

struct DeviceInfo {
  std::string name;
  int capability = 0;
  int multiprocessors = 0;
  std::uint64_t total_bytes = 0;
  std::uint64_t free_bytes = 0;
  struct Pci {
    int domain = 0, bus = 1, device = 0;
  } pci;
};

struct KernelInfo {
  KernelId id = 0;
  struct Parameter {
    std::size_t offset = 0, size = 0;
  };
  std::vector<Parameter> parameters;
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t constant_bytes = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t registers = 0;       // 0 if unknown
  std::uint32_t max_threads = 1024;  // __launch_bounds__, or what the registers allow
  bool has_launch_bounds = false;    // as far as the device knows
};

// Lets host code run in the middle of a kernel. Returns false if none can before the kernel ends.
// `is_stuck`: the kernel cannot go on unless the host writes to memory that it polls.
using WaitForHost = std::function<bool(bool is_stuck)>;

struct Launch {
  KernelId kernel = 0;
  Dim3 grid, block;
  std::uint32_t dynamic_shared_bytes = 0;
  Bytes parameters;  // laid out as KernelInfo says
  StreamId stream = 0;
  bool wants_footprint = false;
  // All blocks are resident and may use grid.sync(). The caller has checked that they fit.
  bool is_cooperative = false;
  // Programmatic dependent launch: it may start before the kernel ahead of it in the stream ends.
  bool is_programmatic = false;
  // For a device that runs a kernel to its end before it returns: the memory through which the
  // kernel and the host may signal each other, in order.
  std::vector<AddressRange> host_memory = {};
  WaitForHost wait_for_host = {};
};

// What a kernel did in Launch::host_memory.
struct HostSignals {
  // A word that it set with a volatile store, or an atomic that is meant for the host.
  struct Flag {
    AddressRange word;
    Bytes before;
    // How many of the ranges below are over for a host that has seen the flag.
    std::size_t reads_released = 0, writes_released = 0;
    bool is_fenced = false;  // something of system scope came first
  };
  std::vector<Flag> flags;
  std::vector<AddressRange> reads, writes;  // in the order of their release
  std::vector<AddressRange> polled;         // sorted; the host may write these at any time
};

// The global memory that a launch touched: sorted, merged and exact to the byte.
struct Footprint {
  std::vector<AddressRange> read, written;
  std::vector<AddressRange> updated;  // by atomics alone
  // For a programmatic launch, the part of each that no griddepcontrol.wait is known to precede.
  // Only the rest is ordered after the kernel ahead of it.
  std::vector<AddressRange> read_before_wait = {}, written_before_wait = {};
  std::vector<AddressRange> updated_before_wait = {};
  HostSignals signals = {};
};

struct Texture {
  enum class Format { signed_integer, unsigned_integer, floating };
  enum class Edge { wrap, clamp, mirror, border };
  Address data = 0;
  std::uint64_t width = 0;   // in texels
  std::uint64_t height = 0;  // 0: linear memory, read with tex1Dfetch
  std::uint64_t pitch = 0;   // in bytes
  int channels = 1;
  int channel_bits = 32;
  Format format = Format::unsigned_integer;
  Edge edge_x = Edge::clamp, edge_y = Edge::clamp;
  bool normalized_coordinates = false;
  bool read_as_normalized_float = false;
  bool linear_filter = false;
};

// Bytes that nothing has given a value.
struct UndefinedBytes {
  AddressRange range;
  // A kernel stored them, having computed them from something undefined. Otherwise never written.
  bool computed = false;
  // For computed bytes: the store's line, and where the value came from.
  Finding finding;
};

// What may differ from one call of an entry point to the next.
struct CallSettings {
  std::uint8_t poison = 0xa5;  // the contents of memory that nothing has written
  std::uint64_t seed = 1;      // how blocks and warps interleave
  // Warp instructions with no thread finishing, after which a launch is a hang. 0: no such limit.
  std::uint64_t hang_budget = 0;
  // Run a few blocks of each launch. What the others might have written becomes undefined.
  bool sample_blocks = false;
  // The host then reads those bytes as poison, and otherwise as the sample left them.
  bool poisons_undetermined = false;
};

enum class ArgumentUse {
  input,   // no kernel writes it
  output,  // each byte has one right value
  list,    // an output to which any block may add, so that a sample gives a part of it
};

// A kernel faulted or hung. The finding is in the log, and the device can do no more work.
struct DeviceLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Memory, modules, streams and launches: a GPU or the emulator. The caller has checked that every
// range lies in one allocation and that a launch is within the capability's limits. Findings go to
// the log that the device was made with. Any call may throw DeviceLost or CannotRun.
class Device {
 public:
  virtual ~Device() = default;

  virtual DeviceInfo info() = 0;
  virtual void begin_call(const CallSettings& settings) = 0;
  // Must come before calls from a host thread other than the one that made the device.
  virtual void enter_thread() {}

  // `image` is PTX for the emulator, and a cubin for a GPU. A GPU takes PTX too, and then lists no
  // kernel's parameters.
  virtual ModuleId load(const std::string& image) = 0;
  virtual void unload(ModuleId module) = 0;
  virtual std::optional<KernelInfo> kernel(ModuleId module, const std::string& name) = 0;
  virtual std::optional<AddressRange> symbol(ModuleId module, const std::string& name) = 0;

  // Poisoned, undefined and aligned to 256 bytes; 0 if memory has run out. The host cannot
  // dereference the address. Findings call the buffer `name`.
  virtual Address allocate(std::uint64_t size, const std::string& name) = 0;
  // The same for a buffer that an entry point is given. Its poison may be queued on stream 0.
  virtual Address allocate_argument(std::uint64_t size, const std::string& name) {
    return allocate(size, name);
  }
  // Work in any stream, even one made later, will come after what stream 0 has now.
  virtual void hand_over_arguments() { synchronize(); }
  virtual void release(Address address) = 0;
  // Lets kernels use host memory, at its host address.
  virtual void map_host(void* memory, std::uint64_t size, const std::string& name) = 0;
  virtual void unmap_host(void* memory) = 0;

  // A GPU queues these on the stream; the emulator has done them on return.
  virtual void write(Address to, ByteView from, StreamId stream) = 0;
  virtual void read(std::span<std::uint8_t> to, Address from, StreamId stream) = 0;
  virtual void copy(Address to, Address from, std::uint64_t size, StreamId stream) = 0;
  virtual void fill(Address to, std::uint8_t value, std::uint64_t size, StreamId stream) = 0;
  // The footprint is empty unless it was asked for and the device can tell.
  virtual Footprint launch(const Launch& launch) = 0;

  virtual std::uint64_t create_texture(const Texture& texture) = 0;
  virtual void destroy_texture(std::uint64_t texture) = 0;

  // `limit` is a cudaLimit. The emulator enforces these two, in bytes.
  static constexpr int kStackLimit = 0, kHeapLimit = 2;
  virtual void set_limit(int /*limit*/, std::uint64_t /*value*/) {}

  // The defaults suit a device that finishes all work at once.
  virtual void create_stream(StreamId /*stream*/, bool /*blocking*/) {}
  virtual void destroy_stream(StreamId /*stream*/) {}
  virtual void record_event(EventId /*event*/, StreamId /*stream*/) {}
  virtual void wait_event(StreamId /*stream*/, EventId /*event*/) {}
  virtual bool is_stream_done(StreamId /*stream*/) { return true; }
  virtual bool is_event_done(EventId /*event*/) { return true; }
  virtual void synchronize_event(EventId /*event*/) {}
  virtual void synchronize_stream(StreamId /*stream*/) {}
  virtual void synchronize() {}
  virtual std::optional<float> milliseconds_between(EventId /*start*/, EventId /*end*/) {
    return std::nullopt;
  }

  // The runs of undefined bytes in a range, in order, if the device follows definedness.
  virtual std::vector<UndefinedBytes> undefined_bytes(AddressRange /*range*/) { return {}; }
  // These two are for a call that samples blocks, before it starts and after it returns.
  virtual void note_argument(Address /*buffer*/, ArgumentUse /*use*/) {}
  // The bytes that the other blocks would not have changed. Nothing if the device ran them all.
  virtual std::optional<std::vector<AddressRange>> determined_bytes(AddressRange /*range*/) {
    return std::nullopt;
  }
  // Reports writes beside live allocations, if the device cannot catch them as they happen.
  virtual void check_guards() {}
};

}  // namespace assay
