#include "harness/observers/program.h"

#include <algorithm>
#include <string_view>

#include "harness/observers/value_flow.h"

namespace assay::observers {
namespace {

bool is_whole_warp_mask(const ptx::Operand& operand) {
  return operand.kind == ptx::Operand::Kind::integer &&
         static_cast<emulator::LaneMask>(operand.value) == emulator::kAllLanes;
}

bool gives_fine_order(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (opcode == "bar" || opcode == "barrier") {
    const auto& operands = instruction.operands;
    if (has_modifier(instruction, "warp")) {
      return operands.empty() || !is_whole_warp_mask(operands[0]);
    }
    // The operand beyond these is a count of threads.
    return operands.size() > (has_modifier(instruction, "red") ? 3U : 1U);
  }
  return opcode == "membar" || opcode == "fence" || opcode == "mbarrier" ||
         has_modifier(instruction, "release") || has_modifier(instruction, "acq_rel");
}

}  // namespace

void Program::add(const ptx::Module& module, Id first) {
  modules_.push_back({&module, first});
  facts_.resize(std::max(facts_.size(), first + module.instructions.size()));
  const auto begin = module.instructions.begin();
  const bool anywhere = std::any_of(begin, module.instructions.end(), gives_fine_order);
  for (const ptx::Function& function : module.functions) {
    const bool finely =
        anywhere && (!function.is_kernel ||
                     std::any_of(begin + function.begin, begin + function.end, [](const auto& one) {
                       return one.opcode == "call" || gives_fine_order(one);
                     }));
    std::optional<ValueFlow> flow;
    for (std::uint32_t i = function.begin; i < function.end; ++i) {
      Facts& facts = facts_[first + i];
      facts.orders_finely = finely;
      facts.is_volatile = has_modifier(module.instructions[i], "volatile");
      if (module.instructions[i].opcode != "atom") continue;
      if (!flow) flow.emplace(module, function);
      facts.discards_result = !flow->is_read(i);
    }
  }
}

const Program::Use& Program::use_of(Id id) {
  const auto [entry, is_new] = uses_.try_emplace(id);
  if (!is_new) return entry->second;
  for (const auto& [module, first] : modules_) {
    for (const ptx::Function& function : module->functions) {
      if (id < first + function.begin || id >= first + function.end) continue;
      const ValueFlow flow(*module, function);
      entry->second = {.is_data = flow.is_stored(id - first) && !flow.is_awaited(id - first),
                       .is_guess = flow.is_compared_and_swapped(id - first)};
    }
  }
  return entry->second;
}

}  // namespace assay::observers
