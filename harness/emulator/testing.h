#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "harness/emulator/emulator.h"
#include "harness/emulator/observer.h"

// Runs PTX in the emulator, for tests.
//
//   TestDevice device(kernel_with("mov.u32 %r1, 7; st.global.u32 [%slot], %r1;"));
//   const Address out = device.allocate(4 * 64, "out");
//   device.launch({.block = {64}}, {out});
//   EXPECT_THAT(device.read<std::uint32_t>(out, 64), Each(7));
namespace assay::emulator {

// A module with one kernel, whose parameters are in %a, %b, %c and %d. %t is the thread's
// index in its block, %i that in the grid, and %slot is %a + 4 * %i. It has the registers %p<10>,
// %h<10>, %r<20> and %rd<20>. `declarations` come before it.
inline std::string kernel_with(const std::string& body, const std::string& declarations = "",
                               const std::string& name = "test") {
  return ".version 8.0\n.target sm_90\n.address_size 64\n" + declarations + "\n.visible .entry " +
         name + R"((.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d) {
  .reg .pred %p<10>; .reg .b16 %h<10>; .reg .b32 %r<20>, %t, %i, %size;
  .reg .b64 %rd<20>, %a, %b, %c, %d, %slot;
  ld.param.u64 %a, [a]; ld.param.u64 %b, [b]; ld.param.u64 %c, [c]; ld.param.u64 %d, [d];
  mov.u32 %t, %tid.x; mov.u32 %i, %ctaid.x; mov.u32 %size, %ntid.x;
  mad.lo.u32 %i, %i, %size, %t; mad.wide.u32 %slot, %i, 4, %a;
)" + body +
         "\n  ret;\n}\n";
}

struct Threads {
  unsigned host = 1;
  std::uint64_t fewest_filtered = Options{}.fewest_filtered_threads;
};

class TestDevice {
 public:
  struct Shape {
    Dim3 grid{1}, block{32};
    std::uint32_t dynamic_shared_bytes = 0;
    std::string kernel = "test";
    bool wants_footprint = false;
    bool is_cooperative = false, is_programmatic = false;
  };

  explicit TestDevice(const std::string& ptx, int capability = 90,
                      std::vector<Observer*> observers = {}, Threads threads = {1})
      : device_(make_device({.capability = {capability, capability},
                             .observers = std::move(observers),
                             .print = [this](std::string_view text) { printed += text; },
                             .library_folders = {"/usr/local/cuda/include/"},
                             .threads = threads.host,
                             .fewest_filtered_threads = threads.fewest_filtered},
                            log_)),
        module_(device_->load(ptx)) {}

  Device& device() { return *device_; }
  ModuleId module() const { return module_; }
  const std::vector<Finding>& findings() const { return log_.findings(); }
  std::vector<Kind> kinds() const {
    std::vector<Kind> found;
    found.reserve(findings().size());
    for (const Finding& finding : findings()) found.push_back(finding.kind);
    return found;
  }

  Address allocate(std::uint64_t bytes, const std::string& name = "buffer") {
    return device_->allocate(bytes, name);
  }

  template <class T>
  Address upload(const std::vector<T>& values, const std::string& name = "buffer") {
    const std::size_t bytes = values.size() * sizeof(T);
    const Address address = allocate(bytes, name);
    device_->write(address, {reinterpret_cast<const std::uint8_t*>(values.data()), bytes}, 0);
    return address;
  }

  template <class T>
  std::vector<T> read(Address address, std::size_t count) {
    std::vector<T> values(count);
    device_->read({reinterpret_cast<std::uint8_t*>(values.data()), count * sizeof(T)}, address, 0);
    return values;
  }

  // Each argument is cut to its parameter's size, and missing ones are 0. Returns false if a
  // finding ended the launch.
  bool launch(const Shape& shape, const std::vector<std::uint64_t>& arguments = {}) {
    const KernelInfo info = device_->kernel(module_, shape.kernel).value();
    Launch request{info.id, shape.grid, shape.block, shape.dynamic_shared_bytes};
    request.wants_footprint = shape.wants_footprint;
    request.is_cooperative = shape.is_cooperative;
    request.is_programmatic = shape.is_programmatic;
    for (std::size_t i = 0; i < info.parameters.size(); ++i) {
      const auto [offset, size] = info.parameters[i];
      request.parameters.resize(offset + size);
      if (i >= arguments.size()) continue;
      std::memcpy(&request.parameters[offset], &arguments[i], std::min<std::size_t>(size, 8));
    }
    try {
      footprint = device_->launch(request);
      return true;
    } catch (const DeviceLost&) {
      return false;
    }
  }

  std::string printed;
  Footprint footprint;

 private:
  FindingLog log_;
  std::unique_ptr<Device> device_;
  ModuleId module_;
};

}  // namespace assay::emulator
