#include "harness/emulator/emulator.h"

#include <algorithm>
#include <set>
#include <utility>

#include "harness/base/error.h"
#include "harness/emulator/checkers/definedness.h"
#include "harness/emulator/checkers/early_accesses.h"
#include "harness/emulator/checkers/footprint.h"
#include "harness/emulator/checkers/host_signals.h"
#include "harness/emulator/floats/environment.h"
#include "harness/emulator/run/filtered_launch.h"
#include "harness/emulator/run/grid.h"
#include "harness/emulator/run/repeated_launches.h"
#include "harness/emulator/sampling/sampled_call.h"

namespace assay::emulator {
namespace {

constexpr u64 kDeviceBytes = u64{80} << 30;

bool has_storage(const ptx::Variable& variable) {
  return !variable.is_extern &&
         (variable.space == ptx::Space::global || variable.space == ptx::Space::constant);
}

std::vector<Address> addresses_of(const LoadedModule& module) {
  std::vector<Address> addresses;
  addresses.reserve(module.variables.size());
  for (const Region* region : module.variables) addresses.push_back(region ? region->start : 0);
  return addresses;
}

void initialise(Region& region, const ptx::Variable& variable, std::span<const Address> addresses) {
  region.fill(0, variable.bytes, 0);
  region.write(0, variable.initial);
  for (const auto& [offset, bytes, shift, target] : variable.relocations) {
    const bool is_function = target.kind == ptx::Operand::Kind::function;
    const Address address = is_function ? function_address(target.index) : addresses[target.index];
    const auto value = std::bit_cast<std::array<u8, 8>>((address + target.value) >> shift);
    region.write(offset, {value.data(), bytes});
  }
}

class Emulator : public Device {
 public:
  Emulator(Options options, FindingLog& log) : machine_{std::move(options), log} {
    machine_.options.print = [this, print = machine_.options.print](std::string_view text) {
      ++machine_.prints;
      if (print) print(text);
    };
    observers_log_.listen([this] {
      for (Finding& finding : observers_log_.take()) {
        if (!filtered_.give_up()) machine_.log.add(std::move(finding));
      }
    });
    for (Observer* observer : observers()) {
      observer->attach(machine_.modules, machine_.options.capability, observers_log_);
    }
  }

  DeviceInfo info() override {
    return {"assay emulator", machine_.options.capability.device, kMultiprocessors, kDeviceBytes,
            kDeviceBytes - std::min(kDeviceBytes, machine_.memory.bytes_in_use())};
  }

  void begin_call(const CallSettings& settings) override {
    machine_.settings = settings;
    launches_ = 0;
    repeats_.forget();
    filtered_.forget();
    sampled_.reset();
    if (settings.sample_blocks) sampled_.emplace(machine_);
  }

  ModuleId load(const std::string& image) override {
    LoadedModule& module = machine_.modules.add(parse_image(image));
    const std::vector<ptx::Variable>& variables = module.parsed.variables;
    for (const ptx::Variable& variable : variables) {
      Region*& region = module.variables.emplace_back();
      if (!has_storage(variable)) continue;
      region = machine_.announce(machine_.memory.allocate({.name = ptx::source_name(variable.name),
                                                           .space = variable.space,
                                                           .size = variable.bytes}));
      if (region == nullptr) throw CannotRun("the emulator has no room for " + variable.name);
    }
    const std::vector<Address> addresses = addresses_of(module);
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (module.variables[i]) initialise(*module.variables[i], variables[i], addresses);
    }
    for (Observer* observer : observers()) {
      observer->module_loaded(module.parsed, module.first_instruction);
    }
    loaded_.insert(machine_.modules.count() - 1);
    return machine_.modules.count() - 1;
  }

  void unload(ModuleId id) override {
    repeats_.write_results();
    LoadedModule& module = machine_.modules.at(id);
    for (Region*& region : module.variables) {
      if (region != nullptr) machine_.release(*std::exchange(region, nullptr));
    }
    for (const auto& [name, kernel] : module.kernels) programs_[kernel].reset();
    module.kernels.clear();
    loaded_.erase(id);
    // The last module goes when the device is reset, and the heap with it.
    if (!loaded_.empty()) return;
    for (Region* region : machine_.memory.heap_blocks()) machine_.release(*region);
  }

  std::optional<KernelInfo> kernel(ModuleId id, const std::string& name) override {
    LoadedModule& module = machine_.modules.at(id);
    if (!module.kernels.contains(name)) {
      const std::vector<ptx::Function>& functions = module.parsed.functions;
      const auto found = std::ranges::find(functions, name, &ptx::Function::name);
      if (found == functions.end() || !found->is_kernel || !found->has_body) return std::nullopt;
      programs_.push_back(std::make_unique<Program>(
          build_program(module.parsed, module.first_instruction, addresses_of(module),
                        static_cast<u32>(found - functions.begin()))));
      module.kernels[name] = programs_.back()->info.id =
          static_cast<KernelId>(programs_.size() - 1);
    }
    return programs_[module.kernels[name]]->info;
  }

  std::optional<AddressRange> symbol(ModuleId id, const std::string& name) override {
    const LoadedModule& module = machine_.modules.at(id);
    for (std::size_t i = 0; i < module.variables.size(); ++i) {
      const Region* region = module.variables[i];
      if (region != nullptr && module.parsed.variables[i].name == name) {
        return AddressRange{region->start, region->start + region->buffer.size};
      }
    }
    return std::nullopt;
  }

  Address allocate(u64 size, const std::string& name) override {
    if (size > info().free_bytes) return 0;
    const Region* region =
        machine_.announce(machine_.memory.allocate({.name = name, .size = size}));
    return region == nullptr ? 0 : region->start;
  }

  void release(Address address) override { machine_.release(region_at(address, 0)); }

  void map_host(void* memory, u64 size, const std::string& name) override {
    machine_.announce(&machine_.memory.map_host(memory, size, name));
  }

  void unmap_host(void* memory) override { release(reinterpret_cast<Address>(memory)); }

  void write(Address to, ByteView from, StreamId /*stream*/) override {
    if (from.empty()) return;
    Region& region = region_at(to, from.size());
    region.write(to - region.start, from);
  }

  void read(std::span<u8> to, Address from, StreamId /*stream*/) override {
    if (to.empty()) return;
    Region& region = region_at(from, to.size());
    region.read(from - region.start, to, machine_.settings.poison);
    if (sampled_) sampled_->give_to_host(region, from, to);
  }

  void copy(Address to, Address from, u64 size, StreamId stream) override {
    if (size == 0 || to == from) return;
    Region& source = region_at(from, size);
    Region& target = region_at(to, size);
    if (source.on_host) source.define_all();
    if (sampled_ && !source.on_host) sampled_->note_transfer(target, {to, to + size});
    if (target.on_host) {
      read({target.data() + (to - target.start), size}, from, stream);
      target.mark_defined(to - target.start, size);
    } else {
      target.copy_from(source, from - source.start, to - target.start, size);
    }
  }

  void fill(Address to, u8 value, u64 size, StreamId /*stream*/) override {
    if (size == 0) return;
    Region& region = region_at(to, size);
    if (sampled_) sampled_->note_transfer(region, {to, to + size});
    region.fill(to - region.start, size, value);
  }

  Footprint launch(const Launch& launch) override {
    if (lost_) throw DeviceLost("an earlier kernel faulted");
    const Program& program = runnable_program(launch);
    machine_.memory.define_host_memory();
    const Options& options = machine_.options;
    if (options.name_kernel) options.name_kernel(program.name);
    Footprint footprint = sampled_ ? run(program, launch)
                                   : repeats_.launch(launch, [&] { return run(program, launch); });
    if (options.name_kernel) options.name_kernel({});
    if (options.instructions != nullptr) *options.instructions = machine_.instructions;
    return footprint;
  }

  void set_limit(int limit, u64 value) override {
    repeats_.forget();
    if (limit == kStackLimit) machine_.stack_limit = value;
    if (limit == kHeapLimit) machine_.memory.set_heap_limit(value);
  }

  u64 create_texture(const Texture& texture) override {
    machine_.textures[++last_texture_] = texture;
    return last_texture_;
  }

  void destroy_texture(u64 texture) override {
    machine_.textures.erase(texture);
    repeats_.forget();
  }

  std::vector<UndefinedBytes> undefined_bytes(AddressRange range) override {
    if (range.begin == range.end || machine_.settings.sample_blocks) return {};
    Region& region = region_at(range.begin, range.end - range.begin);
    return find_undefined_bytes(machine_, region, range.begin - region.start,
                                range.end - range.begin);
  }

  void note_argument(Address buffer, ArgumentUse use) override {
    if (sampled_) sampled_->note_argument(buffer, use);
  }

  std::optional<std::vector<AddressRange>> determined_bytes(AddressRange range) override {
    if (!sampled_) return std::nullopt;
    return sampled_->determined_at_return(region_at(range.begin, range.end - range.begin), range);
  }

 private:
  const std::vector<Observer*>& observers() const { return machine_.options.observers; }

  Footprint run(const Program& program, const Launch& launch) {
    const DefaultFloatEnvironment floats;
    const u64 seed = derive_seed(machine_.settings.seed, launches_++);
    const auto sample = sampled_ ? std::make_unique<SampleRecorder>() : nullptr;
    std::optional<Footprint> footprint = filtered_.launch(program, launch, seed, sample.get());
    if (!footprint) footprint = run_unfiltered(program, launch, seed, sample.get());
    if (sample) sampled_->note_launch(program, launch, *sample);
    return std::move(*footprint);
  }

  Footprint run_unfiltered(const Program& program, const Launch& launch, u64 seed,
                           SampleRecorder* sample) {
    repeats_.forget_digests();
    std::vector<Observer*> listening = observers();
    const auto recorder = launch.wants_footprint ? std::make_unique<FootprintRecorder>() : nullptr;
    if (recorder) listening.push_back(recorder.get());
    const auto early = recorder && launch.is_programmatic
                           ? std::make_unique<EarlyAccessRecorder>(machine_.modules)
                           : nullptr;
    if (early) listening.push_back(early.get());
    const auto signals = launch.host_memory.empty()
                             ? nullptr
                             : std::make_unique<HostSignalRecorder>(launch.host_memory);
    if (signals) listening.push_back(signals.get());
    if (sample != nullptr) listening.push_back(sample);
    try {
      Grid grid(machine_, program, launch, std::move(listening), spare_warps_, seed);
      grid.host_signals = signals.get();
      grid.sample = sample;
      grid.run();
    } catch (const DeviceLost&) {
      lost_ = true;
      throw;
    }
    Footprint footprint = recorder ? recorder->footprint() : Footprint{};
    if (early) early->add_to(footprint);
    if (signals) footprint.signals = signals->finish();
    return footprint;
  }

  ptx::Module parse_image(const std::string& image) const {
    try {
      ptx::Module module = ptx::parse(image, machine_.options.library_folders);
      if (module.address_bits != 64) throw CannotRun("the emulator needs 64-bit addresses");
      return module;
    } catch (const ptx::SyntaxError& error) {
      throw CannotRun(std::string("the emulator cannot read ") + error.what());
    }
  }

  const Program& runnable_program(const Launch& launch) const {
    if (!programs_.at(launch.kernel)) throw std::invalid_argument("the kernel was unloaded");
    const Program& program = *programs_[launch.kernel];
    if (const Unsupported* entry = program.first_unsupported()) throw CannotRun(entry->reason);
    if (program.uses_clusters) {
      throw CannotRun("the emulator does not run thread block clusters, which " + program.name +
                      " asks for");
    }
    const auto& parameters = program.info.parameters;
    if (launch.block.volume() - 1 >= 1024 || launch.dynamic_shared_bytes > kMaxSegmentBytes ||
        (!parameters.empty() &&
         launch.parameters.size() < parameters.back().offset + parameters.back().size)) {
      throw std::invalid_argument("the launch does not suit " + program.name);
    }
    return program;
  }

  Region& region_at(Address address, u64 size) {
    repeats_.write_results();
    Region* region = machine_.memory.find(address);
    if (region == nullptr || (size != 0 && !region->holds(address, size))) {
      throw std::out_of_range("no device allocation holds this range");
    }
    return *region;
  }

  Machine machine_;
  std::vector<std::unique_ptr<Program>> programs_;  // by kernel; null once unloaded
  std::set<ModuleId> loaded_;
  RepeatedLaunches repeats_{machine_};
  SpareWarps spare_warps_;
  FilteredLaunches filtered_{machine_};
  FindingLog observers_log_;  // always empty: an attempt's findings are dropped, and others go on
  std::optional<SampledCall> sampled_;
  u64 launches_ = 0;  // in this call
  u64 last_texture_ = 0;
  bool lost_ = false;
};

}  // namespace

std::unique_ptr<Device> make_device(Options options, FindingLog& log) {
  return std::make_unique<Emulator>(std::move(options), log);
}

}  // namespace assay::emulator
