#include "harness/observers/value_flow.h"

#include <algorithm>
#include <optional>

namespace assay::observers {
namespace {

using OperandKind = ptx::Operand::Kind;
using Registers = std::vector<std::uint32_t>;

void collect_registers(const ptx::Operand& operand, Registers& registers) {
  if (operand.kind == OperandKind::reg) registers.push_back(operand.index);
  for (const ptx::Operand& element : operand.elements) collect_registers(element, registers);
}

bool has_result(const ptx::Instruction& instruction) {
  if (instruction.operands.empty() || instruction.operands[0].kind == OperandKind::address) {
    return false;
  }
  const std::string& opcode = instruction.opcode;
  if (opcode == "bar" || opcode == "barrier") return has_modifier(instruction, "red");
  return opcode != "brx" && opcode != "nanosleep";
}

Registers results_of(const ptx::Instruction& instruction) {
  Registers registers;
  if (has_result(instruction)) collect_registers(instruction.operands[0], registers);
  return registers;
}

Registers inputs_of(const ptx::Instruction& instruction) {
  Registers registers;
  if (instruction.guard) collect_registers(*instruction.guard, registers);
  for (std::size_t i = has_result(instruction) ? 1 : 0; i < instruction.operands.size(); ++i) {
    collect_registers(instruction.operands[i], registers);
  }
  return registers;
}

std::optional<std::uint32_t> branch_target(const ptx::Instruction& instruction) {
  if (instruction.opcode != "bra" || instruction.operands.empty()) return std::nullopt;
  return instruction.operands[0].index;
}

bool mentions(const ptx::Instruction& instruction, std::size_t operand,
              const std::vector<bool>& wanted) {
  if (operand >= instruction.operands.size()) return false;
  Registers registers;
  collect_registers(instruction.operands[operand], registers);
  return std::ranges::any_of(registers, [&](std::uint32_t index) { return wanted[index]; });
}

}  // namespace

bool has_modifier(const ptx::Instruction& instruction, std::string_view modifier) {
  return std::ranges::find(instruction.modifiers, modifier) != instruction.modifiers.end();
}

ValueFlow::ValueFlow(const ptx::Module& module, const ptx::Function& function)
    : module_(module), function_(function), readers_(function.registers.size()) {
  for (std::uint32_t i = function.begin; i < function.end; ++i) {
    for (const std::uint32_t input : inputs_of(module.instructions[i])) {
      readers_[input].push_back(i);
    }
    const std::optional<std::uint32_t> target = branch_target(module.instructions[i]);
    if (!target || *target > i) continue;
    const auto loop = std::ranges::find(loops_, *target, &Loop::first);
    if (loop == loops_.end()) {
      loops_.push_back({*target, i});
    } else {
      loop->last = i;
    }
  }
}

ValueFlow::Reached ValueFlow::follow(std::uint32_t source) const {
  Reached reached{std::vector<bool>(readers_.size())};
  Registers pending = results_of(module_.instructions[source]);
  while (!pending.empty()) {
    const std::uint32_t current = pending.back();
    pending.pop_back();
    if (reached.registers[current]) continue;
    reached.registers[current] = true;
    for (const std::uint32_t reader : readers_[current]) {
      reached.readers.push_back(reader);
      if (module_.instructions[reader].opcode == "atom") continue;
      const Registers results = results_of(module_.instructions[reader]);
      pending.insert(pending.end(), results.begin(), results.end());
    }
  }
  return reached;
}

bool ValueFlow::is_read(std::uint32_t source) const {
  return std::ranges::any_of(results_of(module_.instructions[source]),
                             [&](std::uint32_t result) { return !readers_[result].empty(); });
}

bool ValueFlow::is_stored(std::uint32_t source) const {
  const Reached reached = follow(source);
  return std::ranges::any_of(reached.readers, [&](std::uint32_t index) {
    const ptx::Instruction& reader = module_.instructions[index];
    if (reader.opcode == "atom") {
      return !has_modifier(reader, "cas") && mentions(reader, 2, reached.registers);
    }
    const bool is_private = has_modifier(reader, "param") || has_modifier(reader, "local");
    return (reader.opcode == "red" || (reader.opcode == "st" && !is_private)) &&
           mentions(reader, 1, reached.registers);
  });
}

bool ValueFlow::is_compared_and_swapped(std::uint32_t source) const {
  const Reached reached = follow(source);
  return std::ranges::any_of(reached.readers, [&](std::uint32_t index) {
    const ptx::Instruction& reader = module_.instructions[index];
    // Without inlining, atomicCAS is a function like any other.
    if (reader.opcode == "st" && has_modifier(reader, "param")) {
      return mentions(reader, 1, reached.registers) && next_call_swaps(index);
    }
    return reader.opcode == "atom" && has_modifier(reader, "cas") &&
           mentions(reader, 2, reached.registers);
  });
}

bool ValueFlow::next_call_swaps(std::uint32_t index) const {
  while (index < function_.end && module_.instructions[index].opcode != "call") ++index;
  if (index == function_.end) return false;
  return std::ranges::any_of(module_.instructions[index].operands, [&](const auto& operand) {
    return operand.kind == OperandKind::function &&
           module_.functions[operand.index].name.find("tomicCAS") != std::string::npos;
  });
}

const ValueFlow::Loop* ValueFlow::innermost_loop(std::uint32_t index) const {
  const Loop* innermost = nullptr;
  for (const Loop& loop : loops_) {
    if (loop.contains(index) && (innermost == nullptr || loop.first > innermost->first)) {
      innermost = &loop;
    }
  }
  return innermost;
}

// Whether a conditional branch leaves or repeats the loop, at once or by the branch after it.
bool ValueFlow::steers(std::uint32_t index, const Loop& loop) const {
  const auto leaves_or_repeats = [&](std::uint32_t at) {
    const std::optional<std::uint32_t> target = branch_target(module_.instructions[at]);
    return target && (*target == loop.first || !loop.contains(*target));
  };
  if (!loop.contains(index) || !branch_target(module_.instructions[index])) return false;
  return leaves_or_repeats(index) ||
         (!module_.instructions[index + 1].guard && leaves_or_repeats(index + 1));
}

bool ValueFlow::steers_its_loop(std::uint32_t source) const {
  const Loop* loop = innermost_loop(source);
  return loop != nullptr && std::ranges::any_of(follow(source).readers, [&](std::uint32_t reader) {
           return steers(reader, *loop);
         });
}

// The first try at a flag often stands before the loop that makes the rest. The two are known by
// their address.
bool ValueFlow::is_awaited(std::uint32_t source) const {
  const ptx::Instruction& load = module_.instructions[source];
  if (load.operands.size() < 2) return false;
  const std::string_view address = module_.text_of(load.operands[1].text);
  for (std::uint32_t i = source; i < function_.end; ++i) {
    const ptx::Instruction& other = module_.instructions[i];
    if (other.opcode == load.opcode && other.operands.size() >= 2 &&
        module_.text_of(other.operands[1].text) == address && steers_its_loop(i)) {
      return true;
    }
  }
  return false;
}

}  // namespace assay::observers
