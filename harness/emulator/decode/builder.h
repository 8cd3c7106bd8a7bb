#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/emulator/decode/local_layout.h"
#include "harness/emulator/decode/program.h"
#include "harness/emulator/decoder.h"

namespace assay::emulator {

// Thrown by Decoder::refuse().
struct UnsupportedError {
  std::string reason;
};

// A run of ops of which the last, and no other, decides where to go. Until the blocks are linked,
// its targets are indices of blocks.
using BasicBlock = std::vector<Op>;

// Until rows are allocated, a function's own registers are numbered from here.
inline constexpr u32 kFirstVirtual = 1U << 24;

struct VirtualRegister {
  std::string_view name;  // empty for a temporary
  u8 bits = 32;
};

class ProgramBuilder {
 public:
  ProgramBuilder(const ptx::Module& parsed, InstructionId first, std::span<const Address> placed)
      : module(parsed), first_instruction(first), addresses(placed) {}

  // Decodes a function and all that it can call. The first that is added is the kernel.
  void add(u32 function);
  Program finish();

  u32 routine_for(u32 function);
  // Any of these may be what an indirect call calls.
  void add_functions_with_addresses();
  Reg new_row(unsigned bits);
  Reg constant(u64 value, unsigned bits);
  Reg special(Special which);
  Reg parameter(u32 offset, ptx::Type type, unsigned bits);
  u32 shared_variable(u32 variable);
  u32 reserved_shared_memory();
  bool is_in_toolkit(const ptx::Instruction& instruction);

  const ptx::Module& module;
  const InstructionId first_instruction;
  const std::span<const Address> addresses;
  Program program;
  std::optional<DebugVariables> debug_variables;  // read when a function first has locals
  // If set, receives every modifier that a family asks about.
  std::set<std::string>* modifiers_considered = nullptr;
  // Rows for values that live within one block of code, and so serve every block: 32 bits, then 64.
  std::array<std::vector<u32>, 2> temporary_rows;

 private:
  u32 add_shared_array(std::string name, u64 bytes, u32 alignment);

  std::size_t decoded_ = 0;
  bool added_addressed_functions_ = false;
  std::map<std::pair<u64, bool>, u32> constant_rows_;
  std::map<u32, u32> shared_addresses_;
};

class FunctionBuilder {
 public:
  FunctionBuilder(ProgramBuilder& program_builder, u32 routine);
  void build();

  Reg declared_register(u32 index) const;
  // A .b128 register is two of 64 bits: the declared one, and this.
  Reg upper_half(u32 index);
  Reg carry_flag();
  std::optional<u64> only_value(u32 index) const { return only_values_[index]; }
  // Whether one operand alone names a register.
  bool is_named_once(u32 index) const { return mentions_[index] == 1; }
  Reg new_register(std::string_view name, unsigned bits);

  // The space that a variable is really in, and its address there. A device function's parameters
  // are in local memory.
  std::pair<ptx::Space, AddressOperand> locate(u32 variable);
  ParameterSlot parameter_slot(const ptx::Operand& operand) const;
  // What runs before each return: it stores results that are registers, and undoes alloca.
  const std::vector<Op>& epilogue() const { return epilogue_; }
  // Where a kernel's parameter is among the launch's bytes.
  std::optional<u32> kernel_parameter(u32 variable) const;
  u32 call_target(u32 function);

  void emit(const Op& op) { pending_.push_back(op); }

  ProgramBuilder& parent;
  const ptx::Function& function;

 private:
  void find_only_values();
  void count_mentions();
  void lay_out_frame();
  void lay_out_kernel_parameters();
  ParameterSlot place_register(const ptx::Operand& parameter, bool is_result);
  std::vector<u32> find_block_starts() const;
  void decode_instruction(u32 index, BasicBlock& block);
  void decode_with_families(const ptx::Instruction& instruction);
  void apply_guard(const ptx::Instruction& instruction);
  std::vector<BasicBlock> decode_blocks();

  const u32 routine_index_;
  Routine routine_;
  std::vector<VirtualRegister> registers_;
  std::vector<std::optional<u64>> only_values_;
  std::vector<u32> mentions_;
  std::map<u32, Reg> upper_halves_;
  Reg carry_flag_;
  std::map<u32, u32> frame_offsets_, kernel_parameters_;  // by variable
  std::optional<LocalLayout> locals_;
  std::vector<Op> prologue_, epilogue_;
  std::vector<Op> pending_;  // of the present instruction
};

// Orders the blocks for reconvergence, gives each loop one block that leads back to its head, and
// drops those that nothing reaches. The first block stays first.
void order_blocks(std::vector<BasicBlock>& blocks, Program& program);

// The least that ptxas saves on a function's stack: where to return to, and what outlives a call.
u32 saved_register_bytes(const std::vector<BasicBlock>& blocks,
                         std::span<const VirtualRegister> registers, const Program& program);

// Gives the virtual registers rows, and makes those that may be read before they are written start
// undefined. Returns the registers that have rows of their own.
std::vector<Reg> allocate_rows(std::vector<BasicBlock>& blocks,
                               std::span<const VirtualRegister> registers, ProgramBuilder& builder);

// Replaces each place that an op can go to.
template <class Map>
void retarget(Op& op, Program& program, Map map) {
  if (op.guard || op.flow == Op::Flow::call) op.otherwise = map(op.otherwise);
  if (op.flow == Op::Flow::jump || op.flow == Op::Flow::loop) op.target = map(op.target);
  if (op.flow != Op::Flow::table) return;
  for (u32& target : program.jump_tables[op.mode]) target = map(target);
}

}  // namespace assay::emulator
