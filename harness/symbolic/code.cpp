#include "harness/symbolic/code.h"

#include <algorithm>
#include <set>

#include "harness/symbolic/block_order.h"
#include "harness/symbolic/decoder.h"

namespace assay::symbolic {
namespace {

Op decode_instruction(const Scope& scope, const ptx::Instruction& instruction) {
  try {
    Decoder decoder(scope, instruction);
    const auto found = instruction_set().find(instruction.opcode);
    decoder.require(found != instruction_set().end());
    found->second(decoder);
    decoder.finish();
    return std::move(decoder.op);
  } catch (const Refusal& refusal) {
    return {.kind = Op::Kind::refuse, .refusal = refusal.what()};
  }
}

void lay_out_frame(Scope& scope, Routine& routine) {
  const ptx::Module& module = scope.module.parsed;
  const ptx::Function& function = scope.function;
  const auto place = [&](std::uint32_t index) {
    const ptx::Variable& variable = module.variables[index];
    const bool is_local = variable.space == ptx::Space::local;
    if ((!is_local && variable.space != ptx::Space::param) || scope.variables.contains(index))
      return;
    std::uint64_t& used = is_local ? routine.local_bytes : routine.parameter_bytes;
    const std::uint64_t offset = round_up(used, variable.alignment);
    used = offset + variable.bytes;
    if (used > kInParameters / 2) throw Refusal("a function has over 4 MiB of local memory");
    scope.variables[index] = {.kind = Operand::Kind::in_frame,
                              .index = static_cast<std::uint32_t>(variable.bytes),
                              .number = offset + (is_local ? 0 : kInParameters)};
  };
  const auto formal = [&](const ptx::Operand& given) {
    if (given.kind == ptx::Operand::Kind::reg) return register_operand(function, given.index);
    place(given.index);
    return scope.variables.at(given.index);
  };
  if (function.is_kernel) {
    const std::vector<KernelInfo::Parameter> laid_out = parameters_of(module, function);
    for (std::size_t i = 0; i < laid_out.size(); ++i) {
      scope.variables[function.parameters[i].index] = {
          .kind = Operand::Kind::number, .number = kKernelParameters + laid_out[i].offset};
    }
  } else {
    for (const ptx::Operand& given : function.parameters)
      routine.parameters.push_back(formal(given));
    for (const ptx::Operand& given : function.results) routine.results.push_back(formal(given));
  }
  std::ranges::for_each(function.variables, place);
}

// Each instruction has two places: its guard's branch, and its own op.
std::vector<std::optional<Op>> decode_function(const Scope& scope, Lines& lines) {
  const ptx::Module& module = scope.module.parsed;
  const ptx::Function& function = scope.function;
  const auto place_of = [&](std::uint32_t instruction) {
    return 2 * (instruction - function.begin);
  };
  std::vector<std::optional<Op>> places(place_of(function.end) + 1);
  std::map<std::optional<std::uint32_t>, std::uint32_t> line_at;
  for (std::uint32_t index = function.begin; index < function.end; ++index) {
    const ptx::Instruction& instruction = module.instructions[index];
    const std::uint32_t place = place_of(index);
    Op op = decode_instruction(scope, instruction);
    const auto [line, is_new] = line_at.try_emplace(instruction.location);
    if (is_new) line->second = lines.number_of(ptx::user_line(module, instruction));
    op.line = line->second;
    for (std::uint32_t& target : op.targets) target = place_of(target);
    const bool leaves = op.kind == Op::Kind::finish || op.kind == Op::Kind::exit;
    if (op.ends_block() && op.targets.empty())
      op.targets = {leaves ? place_of(function.end) : place + 2};
    if (instruction.guard) {
      const bool jumps = op.kind == Op::Kind::jump;
      places[place] = {.kind = Op::Kind::branch,
                       .line = op.line,
                       .in = {Decoder(scope, instruction).resolve(*instruction.guard, 1)},
                       .targets = {jumps ? op.targets[0] : place + 1, place + 2}};
      if (jumps) continue;
    }
    places[place + 1] = std::move(op);
  }
  places.back() = {.kind = Op::Kind::end};
  return places;
}

std::vector<BasicBlock> blocks_of(std::vector<std::optional<Op>> places) {
  std::set<std::uint32_t> starts = {0};
  for (std::uint32_t place = 0; place < places.size(); ++place) {
    if (!places[place]) continue;
    starts.insert(places[place]->targets.begin(), places[place]->targets.end());
    if (places[place]->waits()) starts.insert(place);
  }
  std::vector<BasicBlock> blocks;
  std::map<std::uint32_t, std::uint32_t> block_at;
  const auto has_ended = [&] {
    return !blocks.back().empty() && blocks.back().back().ends_block();
  };
  for (std::uint32_t place = 0; place < places.size(); ++place) {
    if (starts.contains(place)) {
      if (place != 0 && !has_ended())
        blocks.back().push_back({.kind = Op::Kind::jump, .targets = {place}});
      block_at[place] = blocks.size();
      blocks.emplace_back();
    }
    if (places[place] && !has_ended()) blocks.back().push_back(std::move(*places[place]));
  }
  for (BasicBlock& block : blocks) {
    for (std::uint32_t& target : block.back().targets) target = block_at.at(target);
  }
  return blocks;
}

template <class Visit>
void for_each_register(std::vector<Operand>& operands, Visit visit) {
  for (Operand& operand : operands) {
    if (operand.kind == Operand::Kind::reg) visit(operand.index);
  }
}

// Compilers give almost every result a new register. One that lives within a block shares its
// storage, so that a path is cheap to copy and to join.
void share_registers(Routine& routine, std::uint32_t count) {
  constexpr std::uint32_t kNone = ~0U;
  struct Life {
    std::uint32_t block = kNone, last_op = 0, storage = kNone;
    bool is_read = false;
  };
  std::vector<Life> lives(count);
  const auto make_last = [&](std::uint32_t reg) {
    if (lives[reg].storage == kNone) lives[reg].storage = routine.lasting_registers++;
    lives[reg].is_read = true;
  };
  for_each_register(routine.parameters, make_last);
  for_each_register(routine.results, make_last);
  std::uint32_t block = 0;
  for (std::uint32_t index = 0; index < routine.ops.size(); ++index) {
    Op& op = routine.ops[index];
    for_each_register(op.in, [&](std::uint32_t reg) {
      if (lives[reg].block != block) make_last(reg);
      lives[reg].last_op = index;
      lives[reg].is_read = true;
    });
    for_each_register(op.out, [&](std::uint32_t reg) {
      lives[reg].block = block;
      lives[reg].last_op = index;
    });
    if (op.ends_block()) ++block;
  }

  routine.registers = routine.lasting_registers;
  std::vector<std::uint32_t> spare;
  std::set<std::uint32_t> freed;
  for (std::uint32_t index = 0; index < routine.ops.size(); ++index) {
    Op& op = routine.ops[index];
    const auto rename = [&](std::uint32_t& reg) {
      Life& life = lives[reg];
      if (life.storage == kNone) {
        if (spare.empty()) spare.push_back(routine.registers++);
        life.storage = spare.back();
        spare.pop_back();
      }
      reg = life.storage;
      if (life.last_op == index && reg >= routine.lasting_registers) freed.insert(reg);
    };
    for_each_register(op.out, [&](std::uint32_t reg) {
      if (lives[reg].is_read) op.reduction = 0;
    });
    for_each_register(op.in, rename);
    for_each_register(op.out, rename);
    spare.insert(spare.end(), freed.begin(), freed.end());
    freed.clear();
  }
  const auto rename_lasting = [&](std::uint32_t& reg) { reg = lives[reg].storage; };
  for_each_register(routine.parameters, rename_lasting);
  for_each_register(routine.results, rename_lasting);
}

}  // namespace

std::uint32_t Lines::number_of(const ptx::SourceLine& source) {
  if (source.line == 0) return 0;
  const auto [found, is_new] = numbers_.try_emplace({source.file, source.line}, all_.size());
  if (is_new) all_.push_back(source);
  return found->second;
}

std::vector<KernelInfo::Parameter> parameters_of(const ptx::Module& module,
                                                 const ptx::Function& kernel) {
  std::vector<KernelInfo::Parameter> parameters;
  std::size_t used = 0;
  for (const ptx::Operand& parameter : kernel.parameters) {
    const ptx::Variable& variable = module.variables.at(parameter.index);
    parameters.push_back({round_up(used, variable.alignment), variable.bytes});
    used = parameters.back().offset + variable.bytes;
  }
  return parameters;
}

const Routine& routine_of(LoadedModule& module, std::uint32_t function, Lines& lines) {
  if (const auto known = module.routines.find(function); known != module.routines.end())
    return known->second;
  Scope scope{module, module.parsed.functions[function]};
  Routine routine;
  lay_out_frame(scope, routine);
  routine.ops = in_running_order(blocks_of(decode_function(scope, lines)));
  share_registers(routine, scope.function.registers.size() + 1);
  return module.routines[function] = std::move(routine);
}

}  // namespace assay::symbolic
