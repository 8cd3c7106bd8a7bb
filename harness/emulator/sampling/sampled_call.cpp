#include "harness/emulator/sampling/sampled_call.h"

#include <algorithm>
#include <cstring>
#include <set>

namespace assay::emulator {
namespace {

using Ranges = std::vector<AddressRange>;
using Spans = std::map<u64, AddressRange>;

AddressRange whole_of(const Region& region) {
  return {region.start, region.start + region.buffer.size};
}

Ranges sorted(Ranges ranges) {
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  return ranges;
}

// The parts of `range` that lie in none of the sorted `holes`.
Ranges outside(AddressRange range, const Ranges& holes) {
  Ranges parts;
  for (const AddressRange hole : holes) {
    if (hole.begin >= range.end) break;
    if (hole.begin > range.begin) parts.push_back({range.begin, hole.begin});
    range.begin = std::max(range.begin, hole.end);
  }
  if (range.begin < range.end) parts.push_back(range);
  return parts;
}

// Where all blocks write, if the sample shows each to have its own slice at a constant stride.
// This spares the results of a batch's earlier chunks.
std::optional<AddressRange> extent_of_slices(const Spans& spans, u64 blocks, AddressRange buffer) {
  if (!spans.contains(0) || !spans.contains(1) || spans.size() < 3) return std::nullopt;
  const Address first = spans.at(0).begin;
  if (spans.at(1).begin <= first) return std::nullopt;
  const u64 stride = spans.at(1).begin - first;
  for (const auto& [block, span] : spans) {
    if (span.begin != first + block * stride || span.end - span.begin > stride) return std::nullopt;
  }
  return AddressRange{first, std::min(buffer.end, first + blocks * stride)};
}

bool overlap(const Spans& spans) {
  Ranges all;
  for (const auto& [block, span] : spans) all.push_back(span);
  all = sorted(std::move(all));
  return std::adjacent_find(all.begin(), all.end(), [](AddressRange a, AddressRange b) {
           return a.end > b.begin;
         }) != all.end();
}

bool may_write_global_memory(const ptx::Instruction& instruction) {
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(instruction.modifiers,
                               [&](const std::string& one) { return one.starts_with(start); });
  };
  const std::string& opcode = instruction.opcode;
  return (opcode == "st" || opcode == "atom" || opcode == "red") && !has("shared") &&
         !has("local") && !has("param");
}

// Null for an op that only continues an instruction, or stands for none.
const ptx::Instruction* instruction_of(const Modules& modules, const Op& op) {
  const LoadedModule& module = modules.module_of(op.instruction);
  const std::size_t index = op.instruction - module.first_instruction;
  const std::vector<ptx::Instruction>& all = module.parsed.instructions;
  return op.begins_instruction && index < all.size() ? &all[index] : nullptr;
}

bool has_store_that_never_ran(const Modules& modules, const Program& program,
                              const SampleRecorder& sample) {
  return std::ranges::any_of(program.ops, [&](const Op& op) {
    const ptx::Instruction* instruction = instruction_of(modules, op);
    return instruction != nullptr && may_write_global_memory(*instruction) &&
           !sample.has_written_at(op.instruction);
  });
}

// The buffers that a launch's parameters and the variables that its code names lead to.
std::set<Region*> reachable_buffers(const Machine& machine, const Program& program,
                                    const Launch& launch) {
  constexpr u64 kLargestTableOfPointers = 64 << 10;
  std::set<Region*> found;
  std::vector<ByteView> unread = {launch.parameters};
  const auto add = [&](Region* region) {
    if (region != nullptr && found.insert(region).second &&
        region->buffer.size <= kLargestTableOfPointers)
      unread.emplace_back(region->data(), region->buffer.size);
  };
  for (const Op& op : program.ops) {
    const LoadedModule& module = machine.modules.module_of(op.instruction);
    const ptx::Instruction* instruction = instruction_of(machine.modules, op);
    if (instruction == nullptr) continue;
    for (const ptx::Operand& operand : instruction->operands) {
      const ptx::Operand& base = operand.elements.empty() ? operand : operand.elements.front();
      if (base.kind == ptx::Operand::Kind::variable) add(module.variables[base.index]);
    }
  }
  while (!unread.empty()) {
    const ByteView bytes = unread.back();
    unread.pop_back();
    for (std::size_t at = 0; at + sizeof(Address) <= bytes.size(); at += sizeof(Address)) {
      Address address = 0;
      std::memcpy(&address, &bytes[at], sizeof address);
      add(machine.memory.find(address));
    }
  }
  return found;
}

}  // namespace

bool SampledCall::is_argument(const Region& region, ArgumentUse use) const {
  const auto found = arguments_.find(region.start);
  return found != arguments_.end() && found->second == use;
}

void SampledCall::note_transfer(Region& region, AddressRange range) {
  touched_[region.start].push_back(range);
}

void SampledCall::warn_watcher() const {
  if (auto* flag = machine_.options.saw_undetermined) *flag = true;
}

// A count or a flag that is merely stale is far less likely than poison to send host code astray.
void SampledCall::give_to_host(Region& region, Address from, std::span<u8> bytes) {
  if (has_returned_) return;
  for (const auto [begin, end] : undetermined(region, {from, from + bytes.size()})) {
    warn_watcher();
    if (!machine_.settings.poisons_undetermined)
      std::memmove(&bytes[begin - from], region.data() + (begin - region.start), end - begin);
  }
}

void SampledCall::note_host_memory(const Region& region) {
  if (!region.on_host) return;
  wrote_host_memory_ = true;
  warn_watcher();
}

void SampledCall::forget(Region& region, AddressRange range) {
  constexpr u64 kLargestToBack = 64 << 20;
  note_host_memory(region);
  if (region.on_host || is_argument(region, ArgumentUse::list)) return;
  if (region.buffer.size <= kLargestToBack)
    region.settle(range.begin - region.start, range.end - range.begin);
  region.forget_lazily(range.begin - region.start, range.end - range.begin);
}

void SampledCall::note_launch(const Program& program, const Launch& launch,
                              const SampleRecorder& sample) {
  const bool is_whole = sample.finished_blocks() == launch.grid.volume();
  const Footprint writes = is_whole ? Footprint() : sample.writes();
  for (const auto& [buffer, use] : sample.buffers()) {
    Region* region = machine_.memory.find(buffer->address);
    if (region == nullptr || use.spans.empty()) continue;
    note_host_memory(*region);
    for (const auto& [block, span] : use.spans) touched_[region->start].push_back(span);
    if (!is_whole) settle_written(*region, use, launch, sample, writes);
  }
  const bool all_finished = sample.finished_blocks() == sample.started_blocks();
  if (!is_whole && (!all_finished || has_store_that_never_ran(machine_.modules, program, sample)))
    settle_unwritten(program, launch, sample);
}

void SampledCall::settle_written(Region& region, const SampleRecorder::BufferUse& use,
                                 const Launch& launch, const SampleRecorder& sample,
                                 const Footprint& writes) {
  const auto slices = extent_of_slices(use.spans, launch.grid.volume(), whole_of(region));
  const AddressRange extent = slices.value_or(whole_of(region));
  touched_[region.start].push_back(extent);
  // Blocks that take turns on the same bytes, under a lock or the like, leave none of them final.
  const bool take_turns = sample.has_signalled() && !slices &&
                          (overlap(use.spans) || 2 * use.spans.size() < sample.started_blocks());
  for (const AddressRange gap : outside(extent, take_turns ? Ranges() : writes.written))
    forget(region, gap);
  for (const AddressRange updated : writes.updated) {
    if (region.holds(updated.begin, 1)) forget(region, updated);
  }
  for (const auto& [block, span] : use.spans) {
    if (!sample.has_finished(block)) forget(region, span);
  }
}

// A store that the sample never made might go to any buffer, but hardly to an input or a table.
void SampledCall::settle_unwritten(const Program& program, const Launch& launch,
                                   const SampleRecorder& sample) {
  for (Region* region : reachable_buffers(machine_, program, launch)) {
    const auto use = sample.buffers().find(&region->buffer);
    const bool is_used = use != sample.buffers().end();
    if (is_used && (!use->second.spans.empty() || !touched_.contains(region->start))) continue;
    if (region->buffer.space != ptx::Space::global || is_argument(*region, ArgumentUse::input))
      continue;
    touched_[region->start].push_back(whole_of(*region));
    forget(*region, whole_of(*region));
  }
}

Ranges SampledCall::undetermined(Region& region, AddressRange range) const {
  Ranges unknown;
  const auto touched = touched_.find(region.start);
  const Ranges untouched =
      outside(range, touched == touched_.end() ? Ranges() : sorted(touched->second));
  for (const AddressRange part : outside(range, untouched)) {
    region.settle(part.begin - region.start, part.end - part.begin);
    for (Address at = part.begin; at < part.end;) {
      at += region.run_length(at - region.start, part.end - at, true);
      const u64 length = region.run_length(at - region.start, part.end - at, false);
      if (length != 0) unknown.push_back({at, at + length});
      at += length;
    }
  }
  return unknown;
}

Ranges SampledCall::determined_at_return(Region& region, AddressRange range) {
  has_returned_ = true;
  return wrote_host_memory_ ? Ranges() : outside(range, undetermined(region, range));
}

}  // namespace assay::emulator
