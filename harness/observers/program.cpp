#include "harness/observers/program.h"

#include <algorithm>
#include <optional>
#include <span>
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

std::string_view file_at(const ptx::Module& module, std::uint32_t location) {
  const auto file = module.files.find(module.locations[location].file);
  return file == module.files.end() ? std::string_view() : file->second;
}

bool is_inlined_from(const ptx::Module& module, const ptx::Instruction& instruction,
                     std::string_view header) {
  for (auto at = instruction.location; at; at = module.locations[*at].inlined_at) {
    if (file_at(module, *at).find(header) != std::string_view::npos) return true;
  }
  return false;
}

bool is_written_in_tile_collective(const ptx::Module& module, const ptx::Instruction& instruction) {
  const std::string_view file = instruction.location ? file_at(module, *instruction.location) : "";
  return file.ends_with("/include/cooperative_groups.h") ||
         file.ends_with("/cooperative_groups/details/reduce.h") ||
         file.ends_with("/cooperative_groups/details/scan.h");
}

using Body = std::span<const ptx::Instruction>;

bool has_opcode(Body body, std::string_view opcode) {
  return std::ranges::find(body, opcode, &ptx::Instruction::opcode) != body.end();
}

bool is_volatile_load(const ptx::Instruction& instruction) {
  return instruction.opcode == "ld" && has_modifier(instruction, "volatile") &&
         !has_modifier(instruction, "shared");
}

bool is_data(const ValueFlow& flow, std::uint32_t load) {
  return flow.is_stored(load) && !flow.is_awaited(load);
}

bool has_flag_and_data(Body body, std::uint32_t first, const ValueFlow& flow) {
  bool has_flag = false, has_data = false;
  for (std::uint32_t i = first; i < first + body.size(); ++i) {
    if (body[i - first].opcode == "atom") has_flag = has_flag || flow.is_read(i);
    if (!is_volatile_load(body[i - first])) continue;
    has_flag = has_flag || flow.steers_its_loop(i);
    has_data = has_data || is_data(flow, i);
  }
  return has_flag && has_data;
}

}  // namespace

void Program::add(const ptx::Module& module, Id first) {
  modules_.push_back({&module, first});
  facts_.resize(std::max(facts_.size(), first + module.instructions.size()));
  const bool has_fine_order = std::ranges::any_of(module.instructions, gives_fine_order);
  for (const ptx::Function& function : module.functions) {
    const auto body =
        std::span(module.instructions).subspan(function.begin, function.end - function.begin);
    const bool is_whole = function.is_kernel && !has_opcode(body, "call");
    Facts common{.orders_finely =
                     is_whole ? std::ranges::any_of(body, gives_fine_order) : has_fine_order};
    std::optional<ValueFlow> flow;
    if (has_opcode(body, "atom") || std::ranges::any_of(body, is_volatile_load)) {
      flow.emplace(module, function);
    }
    common.may_signal = std::ranges::any_of(body, is_volatile_load) &&
                        has_flag_and_data(body, function.begin, *flow);
    for (std::uint32_t i = function.begin; i < function.end; ++i) {
      const ptx::Instruction& instruction = module.instructions[i];
      Facts& facts = facts_[first + i] = common;
      facts.is_volatile = has_modifier(instruction, "volatile");
      facts.relays_acquire =
          (instruction.opcode == "shfl" || instruction.opcode == "call") &&
          is_inlined_from(module, instruction, "/cooperative_groups/details/sync.h");
      facts.uses_tile_scratch = is_written_in_tile_collective(module, instruction);
      facts.ends_pipeline = has_modifier(instruction, "inval") &&
                            is_inlined_from(module, instruction, "/cuda/pipeline");
      facts.discards_result = instruction.opcode == "atom" && !flow->is_read(i);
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
      entry->second = {.is_data = is_data(flow, id - first),
                       .is_guess = flow.is_compared_and_swapped(id - first)};
    }
  }
  return entry->second;
}

}  // namespace assay::observers
