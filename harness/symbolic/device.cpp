#include "harness/symbolic/device.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "harness/base/error.h"
#include "harness/symbolic/block.h"
#include "harness/symbolic/modules.h"

namespace assay::symbolic {
namespace {

constexpr std::uint64_t kInstructionBudget = 400'000'000;
constexpr std::uint64_t kInstructionsToFollow = 400'000;
constexpr std::uint32_t kTermsToFollow = 20'000;

class GraphDevice final : public SymbolicDevice {
 public:
  explicit GraphDevice(Options options)
      : options_(std::move(options)),
        machine_{.graph = terms::Graph(follows() ? kTermsToFollow : terms::kDefaultTermBudget),
                 .instructions_left = follows() ? kInstructionsToFollow : kInstructionBudget,
                 .lockstep = options_.lockstep,
                 .checks_conflicts = !follows(),
                 .progress = options_.progress} {}

  DeviceInfo info() override {
    DeviceInfo now = options_.info;
    now.free_bytes -= std::min(now.free_bytes, allocated_);
    return now;
  }

  void begin_call(const CallSettings& /*settings*/) override {}

  ModuleId load(const std::string& image) override {
    guarded([&] { modules_.push_back(load_module(image, options_.library_folders, memory())); });
    return modules_.size() - 1;
  }

  void unload(ModuleId /*module*/) override {}

  std::optional<KernelInfo> kernel(ModuleId module, const std::string& name) override {
    const ptx::Module& parsed = modules_.at(module).parsed;
    const auto found = std::ranges::find(parsed.functions, name, &ptx::Function::name);
    if (found == parsed.functions.end() || !found->is_kernel || !found->has_body)
      return std::nullopt;
    KernelInfo described = describe_kernel(parsed, *found);
    described.id = kernels_.size();
    kernels_.emplace_back(module, found - parsed.functions.begin());
    return described;
  }

  std::optional<AddressRange> symbol(ModuleId module, const std::string& name) override {
    const LoadedModule& loaded = modules_.at(module);
    for (std::size_t i = 0; i < loaded.addresses.size(); ++i) {
      const ptx::Variable& variable = loaded.parsed.variables[i];
      if (loaded.addresses[i] >= kFirstGlobal && variable.name == name)
        return AddressRange{loaded.addresses[i], loaded.addresses[i] + variable.bytes};
    }
    return std::nullopt;
  }

  Address allocate(std::uint64_t size, const std::string& name) override {
    if (size > info().free_bytes) return 0;
    allocated_ += size;
    return memory().allocate({.name = name, .size = size});
  }

  void release(Address address) override {
    allocated_ -= memory().region_at(address).size;
    memory().release(address);
  }

  void map_host(void* host, std::uint64_t size, const std::string& name) override {
    memory().add(reinterpret_cast<Address>(host), {.name = name, .size = size, .is_on_host = true});
  }

  void unmap_host(void* host) override { memory().release(reinterpret_cast<Address>(host)); }

  void write(Address to, ByteView from, StreamId /*stream*/) override {
    guarded([&] {
      for (const std::uint8_t byte : from) memory().set(to++, known_cell(byte));
    });
  }

  void read(std::span<std::uint8_t> to, Address from, StreamId /*stream*/) override {
    guarded([&] {
      for (std::uint8_t& byte : to) {
        Cell cell = memory().get(from++);
        const Value value = machine_.followed(value_in(machine_.graph, {&cell, 1}));
        if (!value.is_known())
          throw Refusal("data is copied to the host, whose code a proof does not follow");
        byte = value.number();
      }
    });
  }

  void copy(Address to, Address from, std::uint64_t size, StreamId /*stream*/) override {
    guarded([&] {
      for (std::uint64_t i = 0; i < size; ++i) memory().set(to + i, memory().get(from + i));
    });
  }

  void fill(Address to, std::uint8_t value, std::uint64_t size, StreamId /*stream*/) override {
    guarded([&] { memory().fill(to, size, known_cell(value)); });
  }

  Footprint launch(const Launch& launch) override {
    const std::uint32_t function = kernels_.at(launch.kernel).second;
    LoadedModule& module = modules_[kernels_[launch.kernel].first];
    Accesses accesses(machine_, launch.wants_footprint);
    guarded([&] {
      memory().add(kKernelParameters, {.name = "a parameter", .size = launch.parameters.size()});
      write(kKernelParameters, launch.parameters, 0);
      memory().region_at(kKernelParameters).is_read_only = true;
      machine_.ordering.begin_launch();
      const Dim3& grid = launch.grid;
      for (std::uint64_t block = 0; block < grid.volume(); ++block) {
        const Dim3 index{static_cast<std::uint32_t>(block % grid.x),
                         static_cast<std::uint32_t>(block / grid.x % grid.y),
                         static_cast<std::uint32_t>(block / grid.x / grid.y)};
        renew_shared_memory(module, launch.dynamic_shared_bytes, memory());
        Block(machine_, module, function, launch, index, accesses).run();
      }
      machine_.line = 0;
    });
    Footprint footprint = accesses.footprint();
    if (!launch.is_programmatic) return footprint;
    // griddepcontrol has no meaning here, so nothing has waited.
    footprint.read_before_wait = footprint.read;
    footprint.written_before_wait = footprint.written;
    return footprint;
  }

  std::uint64_t create_texture(const Texture& texture) override {
    machine_.textures[++last_texture_] = texture;
    return last_texture_;
  }

  void destroy_texture(std::uint64_t texture) override { machine_.textures.erase(texture); }

  void bind(const Call& call, std::span<const std::uint64_t> arguments) override {
    bind_buffers(call, arguments, Role::output);
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const CallArgument& argument = call.arguments[i];
      if (argument.role == Role::input)
        memory().region_at(arguments[i] - argument.offset).is_read_only = true;
    }
  }

  Run result() override {
    Run run;
    std::vector<terms::Term> outputs;
    try {
      if (!stop_ && !follows()) guarded([&] { outputs = output_terms(); });
    } catch (const CannotRun&) {
      outputs.clear();
    }
    if (follows()) {
      run.program = terms::save_all(machine_.graph);
    } else if (!stop_) {
      run.program = terms::save(machine_.graph, outputs, machine_.forbidden);
    }
    for (const ptx::SourceLine& source : machine_.lines.all())
      run.places.push_back({source.file, source.line});
    run.forbidden = machine_.obstacles;
    run.stop = stop_;
    return run;
  }

  void run_alone(const PortableCode& code, const Call& call, Role results) {
    constexpr std::uint64_t kHeapBytes = std::uint64_t{1} << 32;
    machine_.checks_conflicts = false;
    machine_.wide_remainder = code.wide_remainder;
    machine_.wide_quotient = code.wide_quotient;
    std::vector<std::uint64_t> arguments;
    for (const CallArgument& argument : call.arguments) {
      arguments.push_back(argument.role == Role::size
                              ? argument.value
                              : memory().allocate({.name = argument.name, .size = argument.value}));
    }
    bind_buffers(call, arguments, results);
    arguments.push_back(memory().allocate({.name = "the heap", .size = kHeapBytes}));
    arguments.push_back(kHeapBytes);
    Launch alone{.kernel = kernel(load(std::string(code.ptx)), code.kernel).value().id,
                 .parameters = Bytes(sizeof(std::uint64_t) * arguments.size())};
    std::memcpy(alone.parameters.data(), arguments.data(), alone.parameters.size());
    launch(alone);
  }

 private:
  bool follows() const { return options_.follows_input; }
  Memory& memory() { return machine_.memory; }

  template <class Work>
  void guarded(Work work) {
    try {
      work();
    } catch (const std::exception& error) {
      if (!stop_) stop_ = {machine_.line, error.what()};
      throw CannotRun(error.what());
    }
  }

  void bind_buffers(const Call& call, std::span<const std::uint64_t> arguments, Role results) {
    constexpr std::uint64_t kWord = 8;
    terms::Graph& graph = machine_.graph;
    Bytes input;
    std::uint64_t first = 0;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const CallArgument& argument = call.arguments[i];
      if (argument.role == results)
        results_.push_back({arguments[i], arguments[i] + argument.value});
      if (argument.role != Role::input) continue;
      guarded([&] {
        for (std::uint64_t at = 0; at < argument.value; at += kWord) {
          std::array<Cell, kWord> cells;
          const unsigned bytes = std::min(kWord, argument.value - at);
          put_value({graph, graph.input(first + at, bytes)}, std::span(cells).first(bytes));
          for (unsigned byte = 0; byte < bytes; ++byte)
            memory().set(arguments[i] + at + byte, cells[byte]);
        }
      });
      first += argument.value;
      if (!argument.data.empty())
        std::ranges::copy(expand(argument, call.seed), std::back_inserter(input));
    }
    machine_.sample.emplace(graph, std::move(input));
    machine_.follows_sample = follows();
  }

  std::vector<terms::Term> output_terms() {
    std::vector<terms::Term> outputs;
    for (const AddressRange range : results_) {
      for (Address address = range.begin; address < range.end; ++address) {
        Cell cell = memory().get(address);
        outputs.push_back(value_in(machine_.graph, {&cell, 1}).in(machine_.graph));
      }
    }
    return outputs;
  }

  const Options options_;
  Machine machine_;
  std::deque<LoadedModule> modules_;
  std::vector<std::pair<ModuleId, std::uint32_t>> kernels_;
  std::vector<AddressRange> results_;
  std::optional<Obstacle> stop_;
  std::uint64_t allocated_ = 0, last_texture_ = 0;
};

}  // namespace

std::unique_ptr<SymbolicDevice> make_symbolic_device(Options options) {
  return std::make_unique<GraphDevice>(std::move(options));
}

Run run_portable(const PortableCode& code, const Call& call, Role results) {
  GraphDevice device({});
  try {
    device.run_alone(code, call, results);
  } catch (const CannotRun&) {
    return device.result();  // which says why
  }
  return device.result();
}

}  // namespace assay::symbolic
