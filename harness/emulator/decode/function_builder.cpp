#include <utility>

#include "harness/base/error.h"
#include "harness/emulator/access.h"
#include "harness/emulator/checkers/definedness.h"
#include "harness/emulator/decode/builder.h"
#include "harness/emulator/decode/missing_features.h"
#include "harness/emulator/memory/layout.h"
#include "harness/emulator/run/running_warp.h"

namespace assay::emulator {
namespace {

using OperandKind = ptx::Operand::Kind;

void do_nothing(Warp& /*warp*/, const Op& /*op*/) {}

// Met only in a function that is called through a pointer: the rest are refused at launch.
void refuse_when_run(Warp& warp, const Op& op) {
  throw CannotRun(running(warp).program().unsupported[op.mode].reason);
}

bool ends_block(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  return opcode == "bra" || opcode == "brx" || opcode == "call" || opcode == "ret" ||
         opcode == "exit";
}

std::string unsupported_text(const ptx::Module& module, const ptx::Instruction& instruction,
                             const std::string& reason) {
  std::string text =
      "the emulator does not run " + std::string(module.text_of(instruction.mnemonic));
  const ptx::SourceLine source = ptx::user_line(module, instruction);
  if (!source.file.empty()) text += " (" + source.file + ":" + std::to_string(source.line) + ")";
  if (const std::string_view feature = missing_feature(module, instruction); !feature.empty()) {
    text.append(", which needs ").append(feature);
  }
  return reason.empty() ? text : text + ": " + reason;
}

void link_blocks(std::vector<BasicBlock>& blocks, Program& program) {
  std::vector<u32> starts;
  std::size_t next = program.ops.size();
  for (const BasicBlock& block : blocks) {
    starts.push_back(static_cast<u32>(next));
    next += block.size();
  }
  for (BasicBlock& block : blocks) {
    retarget(block.back(), program, [&](u32 index) { return starts[index]; });
    program.ops.insert(program.ops.end(), block.begin(), block.end());
  }
}

}  // namespace

FunctionBuilder::FunctionBuilder(ProgramBuilder& program_builder, u32 routine)
    : parent(program_builder),
      function(parent.module.functions[parent.program.routines[routine].function]),
      routine_index_(routine),
      routine_(parent.program.routines[routine]) {
  for (const ptx::Register& declared : function.registers) {
    new_register(declared.name, std::min(bits_of(declared.type), 64U));
  }
}

void FunctionBuilder::build() {
  find_only_values();
  count_mentions();
  lay_out_frame();
  std::vector<BasicBlock> blocks = decode_blocks();
  order_blocks(blocks, parent.program);
  const u32 saved =
      function.is_kernel ? 0 : saved_register_bytes(blocks, registers_, parent.program);
  routine_.stack_bytes = static_cast<u32>(round_up(routine_.local_bytes + saved, 8));
  routine_.registers = allocate_rows(blocks, registers_, parent);
  routine_.entry = static_cast<u32>(parent.program.ops.size());
  link_blocks(blocks, parent.program);
  parent.program.routines[routine_index_] = std::move(routine_);
}

Reg FunctionBuilder::new_register(std::string_view name, unsigned bits) {
  if (registers_.size() >= kFirstVirtual) throw CannotRun("the kernel has too many registers");
  registers_.push_back({name, static_cast<u8>(bits)});
  return declared_register(static_cast<u32>(registers_.size() - 1));
}

Reg FunctionBuilder::declared_register(u32 index) const {
  return {kFirstVirtual + index, registers_[index].bits};
}

Reg FunctionBuilder::upper_half(u32 index) {
  Reg& half = upper_halves_[index];
  if (!half) half = new_register(registers_[index].name, 64);
  return half;
}

Reg FunctionBuilder::carry_flag() {
  if (!carry_flag_) carry_flag_ = new_register(kCarryFlagName, 1);
  return carry_flag_;
}

// Inline asm gets its literals through registers.
void FunctionBuilder::find_only_values() {
  only_values_.resize(function.registers.size());
  std::vector<bool> written(function.registers.size());
  for (u32 i = function.begin; i < function.end; ++i) {
    const ptx::Instruction& instruction = parent.module.instructions[i];
    if (instruction.operands.empty()) continue;
    const ptx::Operand& out = instruction.operands.front();
    const auto note_write = [&](const ptx::Operand& reg, std::optional<u64> value) {
      if (reg.kind != OperandKind::reg) return;
      only_values_[reg.index] = written[reg.index] ? std::nullopt : value;
      written[reg.index] = true;
    };
    const ptx::Operand& in = instruction.operands.back();
    const bool sets_literal =
        instruction.opcode == "mov" &&
        (in.kind == OperandKind::integer || in.kind == OperandKind::f32 ||
         (in.kind == OperandKind::f64 && instruction.modifiers == std::vector<std::string>{"f64"}));
    note_write(out, sets_literal ? std::optional(in.value) : std::nullopt);
    for (const ptx::Operand& element : out.elements) note_write(element, std::nullopt);
  }
}

void FunctionBuilder::count_mentions() {
  mentions_.resize(function.registers.size());
  const auto count = [&](const auto& self, const ptx::Operand& operand) -> void {
    if (operand.kind == OperandKind::reg) ++mentions_[operand.index];
    for (const ptx::Operand& element : operand.elements) self(self, element);
  };
  for (const ptx::Operand& result : function.results) count(count, result);
  for (u32 i = function.begin; i < function.end; ++i) {
    for (const ptx::Operand& operand : parent.module.instructions[i].operands)
      count(count, operand);
  }
}

void FunctionBuilder::lay_out_kernel_parameters() {
  u64 end = 0;
  for (const ptx::Operand& parameter : function.parameters) {
    if (parameter.kind != OperandKind::variable) continue;
    const ptx::Variable& variable = parent.module.variables[parameter.index];
    const u64 offset = round_up(end, variable.alignment);
    end = offset + variable.bytes;
    if (end > kMaxSegmentBytes) throw CannotRun(function.name + " has too many parameters");
    kernel_parameters_[parameter.index] = static_cast<u32>(offset);
    parent.program.info.parameters.push_back({offset, variable.bytes});
  }
}

// A parameter or result that is a register passes through the frame, as the others do.
ParameterSlot FunctionBuilder::place_register(const ptx::Operand& parameter, bool is_result) {
  const Reg reg = declared_register(parameter.index);
  const u32 bytes = function.registers[parameter.index].type.bytes;
  if (reg.bits == 1 || bytes > 8) {
    throw CannotRun("the emulator does not pass predicates or 128-bit registers to functions, as " +
                    ptx::source_name(function.name) + " asks");
  }
  const auto offset = static_cast<u32>(round_up(routine_.parameter_bytes, 8));
  routine_.parameter_bytes = offset + 8;
  Op transfer = local_transfer({kFrameRegister, segment_start(1) + offset}, reg, is_result);
  transfer.instruction = parent.first_instruction + function.begin;
  (is_result ? epilogue_ : prologue_).push_back(transfer);
  return {offset / 4, (bytes + 3) / 4};
}

void FunctionBuilder::lay_out_frame() {
  const auto place = [&](u32 index) {
    const ptx::Variable& variable = parent.module.variables[index];
    if (variable.space != ptx::Space::local && variable.space != ptx::Space::param) return;
    u32& size =
        variable.space == ptx::Space::local ? routine_.local_bytes : routine_.parameter_bytes;
    const u64 offset = round_up(size, std::max(variable.alignment, 4U));
    if (offset + variable.bytes > kMaxSegmentBytes) {
      throw CannotRun(function.name + " needs more than 512 KiB of local memory a thread");
    }
    frame_offsets_[index] = static_cast<u32>(offset);
    size = static_cast<u32>(offset + variable.bytes);
  };
  const auto place_all = [&](const std::vector<ptx::Operand>& operands, bool are_results) {
    std::vector<ParameterSlot> slots;
    for (const ptx::Operand& operand : operands) {
      if (operand.kind == OperandKind::reg) slots.push_back(place_register(operand, are_results));
      if (operand.kind != OperandKind::variable) continue;
      place(operand.index);
      slots.push_back(parameter_slot(operand));
    }
    return slots;
  };
  if (function.is_kernel) {
    lay_out_kernel_parameters();
  } else {
    routine_.signature = {place_all(function.parameters, false), place_all(function.results, true)};
  }
  const auto body =
      std::span(parent.module.instructions).subspan(function.begin, function.end - function.begin);
  if (std::ranges::count(body, "alloca", &ptx::Instruction::opcode) != 0) {
    epilogue_.emplace_back(release_alloca_op()).instruction =
        parent.first_instruction + function.begin;
  }
  std::ranges::for_each(function.variables, place);
  static const DebugVariables none;
  if (routine_.local_bytes != 0 && !parent.debug_variables)
    parent.debug_variables = read_debug_variables(parent.module.text);
  locals_.emplace(parent.module, function, frame_offsets_, routine_.local_bytes,
                  parent.debug_variables ? *parent.debug_variables : none);
  routine_.locals = locals_->variables();
}

ParameterSlot FunctionBuilder::parameter_slot(const ptx::Operand& operand) const {
  if (operand.kind != OperandKind::variable || !frame_offsets_.contains(operand.index) ||
      parent.module.variables[operand.index].space != ptx::Space::param) {
    throw UnsupportedError{
        "arguments and results must be .param variables, registers or constants"};
  }
  return {frame_offsets_.at(operand.index) / 4,
          static_cast<u32>((parent.module.variables[operand.index].bytes + 3) / 4)};
}

std::optional<u32> FunctionBuilder::kernel_parameter(u32 variable) const {
  const auto found = kernel_parameters_.find(variable);
  return found == kernel_parameters_.end() ? std::nullopt : std::optional(found->second);
}

std::pair<ptx::Space, AddressOperand> FunctionBuilder::locate(u32 variable) {
  const ptx::Variable& declared = parent.module.variables[variable];
  const Reg zero = parent.constant(0, 64);
  if (const auto offset = kernel_parameter(variable)) {
    return {ptx::Space::param, {zero, kParameterStart + *offset}};
  }
  if (const auto offset = frame_offsets_.find(variable); offset != frame_offsets_.end()) {
    const u64 address = declared.space == ptx::Space::param
                            ? segment_start(1) + offset->second
                            : segment_start(0) + locals_->address_of(offset->second);
    return {ptx::Space::local, {function.is_kernel ? zero : kFrameRegister, address}};
  }
  if (declared.space == ptx::Space::shared) {
    return {ptx::Space::shared, {zero, parent.shared_variable(variable)}};
  }
  if (parent.addresses[variable] == 0) {
    throw UnsupportedError{"nothing defines " + ptx::source_name(declared.name)};
  }
  return {declared.space, {zero, parent.addresses[variable]}};
}

u32 FunctionBuilder::call_target(u32 callee) {
  return routine_.callees.emplace_back(parent.routine_for(callee));
}

std::vector<u32> FunctionBuilder::find_block_starts() const {
  std::vector<u32> starts = {function.begin, function.end};
  const auto add_label = [&](const ptx::Operand& operand) {
    if (operand.kind == OperandKind::label) starts.push_back(operand.index);
  };
  for (u32 i = function.begin; i < function.end; ++i) {
    const ptx::Instruction& instruction = parent.module.instructions[i];
    if (!ends_block(instruction)) continue;
    starts.push_back(i + 1);
    for (const ptx::Operand& operand : instruction.operands) {
      add_label(operand);
      std::ranges::for_each(operand.elements, add_label);
    }
  }
  std::ranges::sort(starts);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return starts;
}

void FunctionBuilder::decode_with_families(const ptx::Instruction& instruction) {
  const auto [first, last] = instruction_set().opcodes.equal_range(instruction.opcode);
  std::string reason;
  for (auto family = first; family != last; ++family) {
    pending_.clear();
    try {
      Decoder decoder(*this, instruction);
      if (family->second(decoder) && decoder.all_taken()) return;
    } catch (UnsupportedError& refused) {
      if (reason.empty()) reason = std::move(refused.reason);
    }
  }
  throw UnsupportedError{reason};
}

void FunctionBuilder::apply_guard(const ptx::Instruction& instruction) {
  std::vector<Op> ops = std::exchange(pending_, {});
  Decoder decoder(*this, instruction);
  ptx::Operand predicate = *instruction.guard;
  const bool negated = std::exchange(predicate.negated, false);
  Reg guard = decoder.source(predicate, 1);
  const auto writes_guard = [&](const Op& op) {
    return std::ranges::any_of(op.out, [&](Reg out) { return out.row == guard.row; });
  };
  if (ops.size() > 1 && std::ranges::any_of(ops, writes_guard)) {
    const Reg copy = decoder.temporary(1);
    decoder.move(copy, guard);
    guard = copy;
  }
  for (Op& op : ops) {
    op.guard = guard;
    op.guard_negated = negated;
    pending_.push_back(op);
  }
}

void FunctionBuilder::decode_instruction(u32 index, BasicBlock& block) {
  const ptx::Instruction& instruction = parent.module.instructions[index];
  try {
    const std::optional<ptx::Instruction> moved = locals_->relocated(instruction);
    decode_with_families(moved ? *moved : instruction);
    if (pending_.empty()) emit({.run = do_nothing});
    if (instruction.guard) apply_guard(instruction);
  } catch (const UnsupportedError& refused) {
    std::vector<Unsupported>& unsupported = parent.program.unsupported;
    pending_ = {Op{.run = refuse_when_run, .mode = static_cast<u32>(unsupported.size())}};
    unsupported.push_back(
        {index, routine_index_, unsupported_text(parent.module, instruction, refused.reason)});
  }
  pending_.front().begins_instruction = true;
  const bool in_toolkit = !function.is_kernel && parent.is_in_toolkit(instruction);
  for (Op& op : pending_) {
    op.in_toolkit = in_toolkit;
    op.relays_acquire = instruction.tags.has(ptx::Tag::relays_acquire);
    op.instruction = parent.first_instruction + index;
    for (std::size_t i = 0; i < op.out.size(); ++i) {
      if (op.out[i].row < kFirstVirtual) continue;
      const u32 written = op.out[i].row - kFirstVirtual;
      if (written < function.registers.size() && op.out[i].bits > 1) op.visible_outputs |= 1U << i;
    }
    block.push_back(op);
  }
}

std::vector<BasicBlock> FunctionBuilder::decode_blocks() {
  const std::vector<u32> starts = find_block_starts();
  // The first block is for what must run once, even if the code's first line is a loop's head.
  const auto block_at = [&](u32 instruction) {
    return static_cast<u32>(std::ranges::lower_bound(starts, instruction) - starts.begin()) + 1;
  };
  std::vector<BasicBlock> blocks = {prologue_};
  blocks.back().push_back({.flow = Op::Flow::jump,
                           .instruction = parent.first_instruction + function.begin,
                           .target = 1});
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    BasicBlock& block = blocks.emplace_back();
    for (u32 index = starts[i]; index < starts[i + 1]; ++index) decode_instruction(index, block);
    if (block.back().flow == Op::Flow::next) {
      block.push_back({.flow = Op::Flow::jump,
                       .in_toolkit = block.back().in_toolkit,
                       .instruction = block.back().instruction,
                       .target = starts[i + 1]});
    }
    block.back().otherwise = starts[i + 1];
    retarget(block.back(), parent.program, block_at);
  }
  const InstructionId last = blocks.back().back().instruction;
  blocks.emplace_back(epilogue_).push_back({.flow = Op::Flow::leave, .instruction = last});
  return blocks;
}

}  // namespace assay::emulator
