#include "harness/symbolic/modules.h"

#include <algorithm>
#include <set>

namespace assay::symbolic {
namespace {

// Shared addresses have 32 bits, and each array has this much room, so that none has a neighbour.
constexpr Address kSharedSpacing = 1 << 20;
// Every extern array is the one dynamic array.
constexpr Address kDynamicShared = kSharedSpacing;

void initialise_variable(const LoadedModule& module, std::size_t index, Memory& memory) {
  const ptx::Variable& variable = module.parsed.variables[index];
  const Address begin = module.addresses[index];
  for (std::size_t i = 0; i < variable.initial.size(); ++i)
    memory.set(begin + i, known_cell(variable.initial[i]));
  for (const auto& [offset, bytes, shift, target] : variable.relocations) {
    const bool is_function = target.kind == ptx::Operand::Kind::function;
    const Address address =
        (is_function ? function_address(target.index) : module.addresses[target.index]) +
        target.value;
    for (unsigned i = 0; i < bytes; ++i)
      memory.set(begin + offset + i, known_cell(address >> shift >> 8 * i));
  }
}

struct Mentioned {
  const ptx::Module& module;
  std::set<std::uint32_t> functions, variables;

  void add(const ptx::Function& function) {
    for (std::uint32_t index = function.begin; index < function.end; ++index) {
      for (const ptx::Operand& operand : module.instructions[index].operands) add(operand);
    }
  }

  void add(const ptx::Operand& operand) {
    if (operand.kind == ptx::Operand::Kind::variable) variables.insert(operand.index);
    if (operand.kind == ptx::Operand::Kind::function && functions.insert(operand.index).second)
      add(module.functions[operand.index]);
    for (const ptx::Operand& element : operand.elements) add(element);
  }
};

}  // namespace

LoadedModule load_module(const std::string& text, const ptx::LibraryFolders& library_folders,
                         Memory& memory) {
  LoadedModule module{ptx::parse(text, library_folders)};
  if (module.parsed.address_bits != 64) throw Refusal("a proof needs 64-bit addresses");
  Address shared = kDynamicShared;
  for (const ptx::Variable& variable : module.parsed.variables) {
    Address& address = module.addresses.emplace_back();
    if (variable.space == ptx::Space::shared) {
      address = variable.is_extern ? kDynamicShared : shared += kSharedSpacing;
      if (address >> 32 != 0) throw Refusal("a module has too many shared arrays");
    } else if (!variable.is_extern &&
               (variable.space == ptx::Space::global || variable.space == ptx::Space::constant)) {
      address = memory.allocate({.name = ptx::source_name(variable.name),
                                 .size = variable.bytes,
                                 .blank = known_cell(0)});
    }
  }
  for (std::size_t index = 0; index < module.addresses.size(); ++index) {
    if (module.addresses[index] >= kFirstGlobal) initialise_variable(module, index, memory);
  }
  return module;
}

KernelInfo describe_kernel(const ptx::Module& module, const ptx::Function& kernel) {
  KernelInfo info{.parameters = parameters_of(module, kernel),
                  .has_launch_bounds = kernel.max_threads != 0};
  if (info.has_launch_bounds) info.max_threads = std::min(kernel.max_threads, info.max_threads);
  Mentioned mentioned{module};
  mentioned.add(kernel);
  for (std::uint32_t index = 0; index < module.variables.size(); ++index) {
    const ptx::Variable& variable = module.variables[index];
    if (variable.space == ptx::Space::constant) info.constant_bytes += variable.bytes;
    if (variable.space == ptx::Space::shared && !variable.is_extern &&
        mentioned.variables.contains(index))
      info.static_shared_bytes += variable.bytes;
    if (variable.space == ptx::Space::local && std::ranges::count(kernel.variables, index) != 0)
      info.local_bytes += variable.bytes;
  }
  return info;
}

void renew_shared_memory(const LoadedModule& module, std::uint32_t dynamic_bytes, Memory& memory) {
  for (std::size_t index = 0; index < module.addresses.size(); ++index) {
    const ptx::Variable& variable = module.parsed.variables[index];
    if (variable.space != ptx::Space::shared) continue;
    memory.add(kSharedWindow + module.addresses[index],
               {.name = ptx::source_name(variable.name),
                .size = variable.is_extern ? dynamic_bytes : variable.bytes});
  }
}

}  // namespace assay::symbolic
