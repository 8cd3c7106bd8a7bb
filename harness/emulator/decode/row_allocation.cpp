#include <utility>

#include "harness/emulator/checkers/definedness.h"
#include "harness/emulator/decode/builder.h"

// Compilers give almost every value a register of its own. Sharing rows among those that live
// within one block keeps a warp's working set in the processor's first cache.
namespace assay::emulator {
namespace {

bool is_virtual(Reg reg) { return reg.row >= kFirstVirtual; }
u32 virtual_index(Reg reg) { return reg.row - kFirstVirtual; }

template <class AnOp, class Visit>
void for_each_read(AnOp& op, Visit visit) {
  if (is_virtual(op.guard)) visit(op.guard);
  for (auto& reg : op.in) {
    if (is_virtual(reg)) visit(reg);
  }
}

class RowAllocator {
 public:
  RowAllocator(std::vector<BasicBlock>& blocks, std::span<const VirtualRegister> registers,
               ProgramBuilder& builder)
      : blocks_(blocks),
        registers_(registers),
        builder_(builder),
        lasting_(registers.size(), kShortLived),
        rows_(registers.size()),
        last_use_(registers.size()) {}

  std::vector<Reg> run() {
    find_lasting_registers();
    undefine_unassigned();
    for (BasicBlock& block : blocks_) allocate_in(block);
    return own_rows_;
  }

 private:
  static constexpr u32 kShortLived = ~u32{0};
  using Bits = std::vector<u64>;

  // A guarded write may not happen, but a temporary is read under the same guard alone.
  bool surely_writes(const Op& op, Reg out) const {
    return is_virtual(out) && (!op.guard || registers_[virtual_index(out)].name.empty());
  }

  // Those that some block reads, or writes under a guard, without having written them.
  void find_lasting_registers() {
    std::vector<const BasicBlock*> written_in(registers_.size());
    for (const BasicBlock& block : blocks_) {
      const auto needs_earlier_value = [&](Reg reg) {
        const u32 index = virtual_index(reg);
        if (written_in[index] == &block || lasting_[index] != kShortLived) return;
        lasting_[index] = static_cast<u32>(own_rows_.size());
        rows_[index] = own_rows_.emplace_back(builder_.new_row(registers_[index].bits)).row;
      };
      for (const Op& op : block) {
        for_each_read(op, needs_earlier_value);
        for (const Reg out : op.out) {
          if (surely_writes(op, out)) written_in[virtual_index(out)] = &block;
          if (is_virtual(out)) needs_earlier_value(out);
        }
      }
    }
  }

  bool is_assigned(const Bits& assigned, Reg reg) const {
    const u32 bit = lasting_[virtual_index(reg)];
    return bit == kShortLived || (assigned[bit / 64] >> bit % 64 & 1) != 0;
  }

  void assign(Bits& assigned, Reg reg) const {
    const u32 bit = lasting_[virtual_index(reg)];
    if (bit != kShortLived) assigned[bit / 64] |= u64{1} << bit % 64;
  }

  void assign_outputs(Bits& assigned, const Op& op) const {
    for (const Reg out : op.out) {
      if (surely_writes(op, out)) assign(assigned, out);
    }
  }

  // For each block, the registers that are written on every path to it.
  std::vector<Bits> assigned_on_entry() const {
    const std::size_t words = own_rows_.size() / 64 + 1;
    std::vector<Bits> entry(blocks_.size(), Bits(words, ~u64{0}));
    entry.front().assign(words, 0);
    for (bool changed = true; changed;) {
      changed = false;
      for (u32 block = 0; block < blocks_.size(); ++block) {
        Bits assigned = entry[block];
        for (const Op& op : blocks_[block]) assign_outputs(assigned, op);
        for (const u32 next : builder_.program.successors(blocks_[block].back())) {
          for (std::size_t i = 0; i < words; ++i) {
            changed |= next <= block && (entry[next][i] & ~assigned[i]) != 0;
            entry[next][i] &= assigned[i];
          }
        }
      }
    }
    return entry;
  }

  void undefine_unassigned() {
    std::vector<Bits> entry = assigned_on_entry();
    Bits undefined(entry.front().size());
    std::vector<Op> prologue;
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      for (const Op& op : blocks_[block]) {
        for_each_read(op, [&](Reg reg) {
          if (is_assigned(entry[block], reg) || is_assigned(undefined, reg)) return;
          assign(undefined, reg);
          const VirtualRegister& declared = registers_[virtual_index(reg)];
          prologue.push_back(
              {.run = declared.name == kCarryFlagName ? undefine_carry_flag : undefine_register,
               .out = {Reg{reg.row, declared.bits}},
               .in_toolkit = op.in_toolkit,
               .instruction = op.instruction});
        });
        assign_outputs(entry[block], op);
      }
    }
    blocks_.front().insert(blocks_.front().begin(), prologue.begin(), prologue.end());
  }

  bool is_wide(u32 index) const { return registers_[index].bits == 64; }

  u32 take_row(bool wide) {
    if (free_[wide].empty()) {
      const u32 row = builder_.new_row(wide ? 64 : 32).row;
      return builder_.temporary_rows[wide].emplace_back(row);
    }
    const u32 row = free_[wide].back();
    free_[wide].pop_back();
    return row;
  }

  void release_if_dead(Reg reg, const Op& op) {
    if (!is_virtual(reg)) return;
    const u32 index = virtual_index(reg);
    if (lasting_[index] != kShortLived || last_use_[index] != &op || rows_[index] == 0) return;
    free_[is_wide(index)].push_back(std::exchange(rows_[index], 0));
  }

  void allocate_in(BasicBlock& block) {
    for (const bool wide : {false, true}) {
      free_[wide].assign(builder_.temporary_rows[wide].rbegin(),
                         builder_.temporary_rows[wide].rend());
    }
    for (const Op& op : block) {
      for_each_read(op, [&](Reg reg) { last_use_[virtual_index(reg)] = &op; });
      for (const Reg out : op.out) {
        if (is_virtual(out)) last_use_[virtual_index(out)] = &op;
      }
    }
    for (Op& op : block) {
      const Op before = op;
      for_each_read(op, [&](Reg& reg) { reg.row = rows_[virtual_index(reg)]; });
      for (Reg& out : op.out) {
        if (!is_virtual(out)) continue;
        u32& row = rows_[virtual_index(out)];
        if (row == 0) row = take_row(is_wide(virtual_index(out)));
        out.row = row;
      }
      for_each_read(before, [&](Reg reg) { release_if_dead(reg, op); });
      for (const Reg out : before.out) release_if_dead(out, op);
    }
  }

  std::vector<BasicBlock>& blocks_;
  std::span<const VirtualRegister> registers_;
  ProgramBuilder& builder_;
  std::vector<u32> lasting_;  // a register's place in own_rows_
  std::vector<Reg> own_rows_;
  std::vector<u32> rows_;  // 0 while a register has none
  std::vector<const Op*> last_use_;
  std::array<std::vector<u32>, 2> free_;
};

}  // namespace

std::vector<Reg> allocate_rows(std::vector<BasicBlock>& blocks,
                               std::span<const VirtualRegister> registers,
                               ProgramBuilder& builder) {
  return RowAllocator(blocks, registers, builder).run();
}

}  // namespace assay::emulator
