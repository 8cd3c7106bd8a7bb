#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/runtime/memory.h"

namespace assay::runtime {

struct Kernel {
  std::string name;  // as the source has it
  KernelInfo info;
  std::optional<std::uint32_t> dynamic_shared_limit;  // if the host code has set one
  std::size_t module = 0;
  std::string symbol;
  // What its module's PTX has the instructions for.
  bool may_signal_host = false, may_trigger_dependents = false;
};

// The kernels and variables that the host library registers, found on the device when first used.
class Modules {
 public:
  // In place of a module's number, for device code in a library that nvcc has already compiled.
  static constexpr std::size_t kPrecompiled = SIZE_MAX;

  Modules(Device& device, Memory& memory, std::vector<std::string> images)
      : device_(device), memory_(memory), images_(std::move(images)) {}

  // For a further library, before it is opened.
  void add_images(const std::vector<std::string>& images) {
    first_image_ = images_.size();
    images_.insert(images_.end(), images.begin(), images.end());
  }
  void add_kernel(std::size_t module, const void* host, const char* name) {
    kernel_names_[host] = {place_of(module), name};
  }
  void add_variable(std::size_t module, const void* host, const char* name) {
    variable_names_[host] = {place_of(module), name};
  }
  bool has_kernels() const { return !kernel_names_.empty(); }
  // Returns the host's mirror of a __managed__ variable.
  void* add_managed(std::size_t module, const char* name, std::uint64_t size);

  // These throw ApiError for what was never registered.
  Kernel& kernel(const void* host);
  AddressRange variable(const void* host);

  // Around a launch, so that host and device see each other's writes to __managed__ variables.
  void publish_managed();
  void collect_managed();
  // The host knows a __managed__ variable by its mirror's address, and a kernel by its own.
  std::vector<AddressRange> with_managed_variables(std::vector<AddressRange> ranges);
  void move_to_mirrors(Footprint& footprint);
  // Variables start afresh after this.
  void unload();

 private:
  struct Name {
    std::size_t module = 0;
    std::string symbol;
  };
  struct Mirror {
    void* host = nullptr;
    Bytes last_synced;  // what both sides last held
  };

  std::size_t place_of(std::size_t module) const {
    return module == kPrecompiled ? module : first_image_ + module;
  }
  ModuleId loaded(std::size_t module);

  Device& device_;
  Memory& memory_;
  std::vector<std::string> images_;
  std::size_t first_image_ = 0;  // of the library that registers now
  std::map<std::size_t, ModuleId> loaded_;
  std::map<const void*, Name> kernel_names_, variable_names_;
  std::map<const void*, Kernel> kernels_;
  std::vector<Mirror> mirrors_;
};

}  // namespace assay::runtime
