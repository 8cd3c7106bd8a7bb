#include <utility>

#include "harness/base/error.h"
#include "harness/emulator/decode/builder.h"
#include "harness/emulator/filter/shared_words.h"
#include "harness/emulator/forms.h"
#include "harness/emulator/memory/layout.h"

namespace assay::emulator {
namespace {

constexpr u32 kReservedSharedBytes = 1024;

Step step_of(const Op& op) {
  if (op.shortcut != nullptr && !op.guard) {
    return {op.shortcut,
            op.out[0].row,
            {op.in[0].row, op.in[1].row, static_cast<u32>(op.immediate),
             static_cast<u32>(op.immediate >> 32)}};
  }
  return {op.guard || op.kernel == nullptr ? Step::stop : op.kernel,
          op.out[0].row,
          {op.in[0].row, op.in[1].row, op.in[2].row, op.in[3].row},
          op.mode};
}

// Lanes with nothing left to do but end are run first, so that the others run unmasked.
void mark_ways_out(std::span<Op> ops, u32 kernel_end) {
  for (u32 i = kernel_end; i-- > 0;) {
    Op& op = ops[i];
    op.only_exits = !op.guard && (op.flow == Op::Flow::leave ||
                                  (op.flow == Op::Flow::jump && ops[op.target].only_exits));
  }
}

// Lanes that go on to end are left to part from the rest, which the barrier checker must see.
void mark_short_branches(std::span<Op> ops) {
  constexpr u32 kLongest = 24;
  for (Op& op : ops) {
    if (op.flow != Op::Flow::jump || !op.guard || ops[op.target].only_exits ||
        op.target - op.otherwise - 1 >= kLongest)
      continue;
    const Op& last = ops[op.target - 1];
    op.skips_straight_code =
        last.flow == Op::Flow::jump && !last.guard && last.target == op.target &&
        std::all_of(&ops[op.otherwise], &ops[op.target - 1], [](const Op& skipped) {
          return !skipped.guard && (skipped.kernel != nullptr || skipped.is_weak_transfer);
        });
  }
}

// Blocks that take turns can run side by side again from there.
void mark_ops_far_from_signals(std::span<Op> ops) {
  constexpr u32 kFar = 128;
  std::vector<u32> distances(ops.size() + 1, kFar);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::size_t i = ops.size(); i-- > 0;) {
      const Op& op = ops[i];
      u32 distance = 0;  // also where the way on is not known
      if (op.flow == Op::Flow::jump || op.flow == Op::Flow::loop) {
        distance = 1 + std::min(distances[op.target], op.guard ? distances[op.otherwise] : kFar);
      } else if (op.only_exits || (op.flow == Op::Flow::next && !op.may_signal)) {
        distance = op.only_exits ? kFar : 1 + distances[i + 1];
      }
      has_changed |= distance < distances[i];
      distances[i] = std::min(distances[i], distance);
      ops[i].is_far_from_signal = distances[i] == kFar;
    }
  }
}

bool has_recursion(const std::vector<Routine>& routines) {
  enum class Visit : u8 { none, open, done };
  std::vector<Visit> visits(routines.size());
  const auto recurs = [&](const auto& self, u32 routine) -> bool {
    if (visits[routine] != Visit::none) return visits[routine] == Visit::open;
    visits[routine] = Visit::open;
    for (const u32 callee : routines[routine].callees) {
      if (self(self, callee)) return true;
    }
    visits[routine] = Visit::done;
    return false;
  };
  return recurs(recurs, 0);
}

std::vector<Address> placeholder_addresses(const ptx::Module& module) {
  std::vector<Address> addresses;
  addresses.reserve(module.variables.size());
  for (const ptx::Variable& variable : module.variables) {
    addresses.push_back(variable.is_extern ? 0 : kGlobalBegin);
  }
  return addresses;
}

}  // namespace

u32 ProgramBuilder::routine_for(u32 function) {
  const auto [entry, is_new] =
      program.routine_of_function.try_emplace(function, program.routines.size());
  if (is_new) program.routines.push_back({.function = function});
  return entry->second;
}

void ProgramBuilder::add(u32 function) {
  if (program.shared_arrays.empty()) add_shared_array("dynamic shared memory", 0, 1);
  routine_for(function);
  for (; decoded_ < program.routines.size(); ++decoded_) {
    FunctionBuilder(*this, static_cast<u32>(decoded_)).build();
  }
}

void ProgramBuilder::add_functions_with_addresses() {
  if (std::exchange(added_addressed_functions_, true)) return;
  const auto consider = [&](const ptx::Operand& operand) {
    if (operand.kind != ptx::Operand::Kind::function) return;
    const ptx::Function& function = module.functions[operand.index];
    if (function.has_body && !function.is_kernel) routine_for(operand.index);
  };
  for (const ptx::Variable& variable : module.variables) {
    for (const ptx::Relocation& relocation : variable.relocations) consider(relocation.target);
  }
  for (const ptx::Instruction& instruction : module.instructions) {
    if (instruction.opcode != "call") std::ranges::for_each(instruction.operands, consider);
  }
}

Reg ProgramBuilder::new_row(unsigned bits) {
  const u32 row = std::exchange(program.rows, program.rows + (bits == 64 ? 2 : 1));
  if (program.rows >= kFirstVirtual) throw CannotRun("the kernel has too many registers");
  return {row, bits};
}

Reg ProgramBuilder::constant(u64 value, unsigned bits) {
  value &= low_bits(bits);
  if (value == 0) return {0, bits};
  const auto [entry, is_new] = constant_rows_.try_emplace({value, bits == 64});
  if (is_new) {
    const Reg reg = new_row(bits == 64 ? 64 : 32);
    program.constants.emplace_back(reg, value);
    entry->second = reg.row;
  }
  return {entry->second, bits};
}

Reg ProgramBuilder::special(Special which) {
  for (const auto& [reg, known] : program.specials) {
    if (known == which) return reg;
  }
  return program.specials.emplace_back(new_row(32), which).first;
}

Reg ProgramBuilder::parameter(u32 offset, ptx::Type type, unsigned bits) {
  for (const ParameterRow& known : program.parameters) {
    if (known.offset == offset && known.bytes == type.bytes && known.reg.bits == bits &&
        known.is_signed == type.is_signed())
      return known.reg;
  }
  program.parameters.push_back({new_row(bits), offset, type.bytes, type.is_signed()});
  return program.parameters.back().reg;
}

u32 ProgramBuilder::add_shared_array(std::string name, u64 bytes, u32 alignment) {
  const auto id = static_cast<u32>(program.shared_arrays.size());
  if (id >= kMaxSegments || bytes > kMaxSegmentBytes)
    throw UnsupportedError{"too much shared memory"};
  const u64 offset = round_up(program.shared_bytes, alignment);
  program.shared_arrays.push_back({std::move(name), ptx::Space::shared, id, offset, bytes});
  program.shared_bytes = static_cast<u32>(offset + bytes);
  return shared_address(program.shared_arrays.back());
}

u32 ProgramBuilder::shared_variable(u32 variable) {
  if (const auto known = shared_addresses_.find(variable); known != shared_addresses_.end()) {
    return known->second;
  }
  const ptx::Variable& declared = module.variables[variable];
  std::string name = ptx::source_name(declared.name);
  if (declared.is_extern) {
    program.shared_arrays.front().name = std::move(name);
    return shared_addresses_[variable] = shared_address(program.shared_arrays.front());
  }
  const u32 address = add_shared_array(std::move(name), declared.bytes, declared.alignment);
  program.info.static_shared_bytes += static_cast<u32>(declared.bytes);
  return shared_addresses_[variable] = address;
}

u32 ProgramBuilder::reserved_shared_memory() {
  if (!program.reserved_array) {
    program.reserved_array = program.shared_arrays.size();
    add_shared_array("reserved shared memory", kReservedSharedBytes, 16);
  }
  return shared_address(program.shared_arrays[*program.reserved_array]);
}

bool ProgramBuilder::is_in_toolkit(const ptx::Instruction& instruction) {
  for (auto index = instruction.location; index; index = module.locations[*index].inlined_at) {
    const u32 file = module.locations[*index].file;
    if (module.files.contains(file) && !module.library_files.contains(file)) return false;
  }
  return true;
}

Program ProgramBuilder::finish() {
  const ptx::Function& kernel = module.functions[program.routines.front().function];
  program.name = ptx::source_name(kernel.name);
  program.symbol = kernel.name;
  program.tags = kernel.tags;
  program.first_instruction = first_instruction + kernel.begin;
  program.is_recursive = has_recursion(program.routines);
  program.uses_clusters = kernel.uses_clusters;
  program.shared_bytes = static_cast<u32>(round_up(program.shared_bytes, 16));
  program.shared_arrays.front().address = program.shared_bytes;
  program.info.local_bytes = program.routines.front().local_bytes;
  program.info.has_launch_bounds = kernel.max_threads != 0;
  if (kernel.max_threads != 0) program.info.max_threads = std::min(kernel.max_threads, 1024U);
  for (const ptx::Variable& variable : module.variables) {
    if (variable.space != ptx::Space::constant) continue;
    program.info.constant_bytes += static_cast<u32>(variable.bytes);
  }
  mark_ways_out(program.ops, program.routines.size() > 1 ? program.routines[1].entry
                                                         : static_cast<u32>(program.ops.size()));
  mark_short_branches(program.ops);
  mark_ops_far_from_signals(program.ops);
  link_shared_word_loads(program.ops);
  program.steps.reserve(program.ops.size());
  for (const Op& op : program.ops) program.steps.push_back(step_of(op));
  return std::move(program);
}

Program build_program(const ptx::Module& module, InstructionId first_instruction,
                      std::span<const Address> addresses, u32 kernel) {
  ProgramBuilder builder(module, first_instruction, addresses);
  builder.add(kernel);
  return builder.finish();
}

std::vector<std::string> supported_opcodes() {
  std::vector<std::string> opcodes;
  for (const auto& [opcode, decode] : instruction_set().opcodes) {
    if (opcodes.empty() || opcodes.back() != opcode) opcodes.push_back(opcode);
  }
  return opcodes;
}

std::vector<std::optional<std::string>> unsupported(const ptx::Module& module) {
  std::vector<std::optional<std::string>> reasons(module.instructions.size());
  const std::vector<Address> addresses = placeholder_addresses(module);
  for (u32 function = 0; function < module.functions.size(); ++function) {
    if (!module.functions[function].has_body) continue;
    Program program = build_program(module, 0, addresses, function);
    for (Unsupported& entry : program.unsupported) {
      reasons[entry.instruction] = std::move(entry.reason);
    }
  }
  return reasons;
}

std::set<std::string> modifiers_considered(const ptx::Module& module) {
  std::set<std::string> considered;
  const std::vector<Address> addresses = placeholder_addresses(module);
  for (u32 function = 0; function < module.functions.size(); ++function) {
    if (!module.functions[function].has_body) continue;
    ProgramBuilder builder(module, 0, addresses);
    builder.modifiers_considered = &considered;
    builder.add(function);
  }
  return considered;
}

}  // namespace assay::emulator
