#include "harness/emulator/checkers/origins.h"

#include "harness/emulator/modules.h"

namespace assay::emulator {

Origin Origins::intern(InstructionId instruction, std::string_view description,
                       std::string_view advice, bool is_buffer) {
  const std::lock_guard lock(mutex_);
  auto& known = known_[instruction];
  if (const auto found = known.find(description); found != known.end()) return found->second;
  if (entries_.size() >> (64 - kOffsetBits) != 0) return 0;
  const Origin origin = Origin{entries_.size()} << kOffsetBits;
  entries_.push_back({instruction, std::string(description), std::string(advice), is_buffer});
  known.emplace(description, origin);
  return origin;
}

Origin Origins::of(InstructionId instruction, std::string_view description,
                   std::string_view advice) {
  return intern(instruction, description, advice, false);
}

Origin Origins::unwritten(InstructionId instruction, const Buffer& buffer) {
  return intern(instruction, buffer.name,
                buffer.space == ptx::Space::shared
                    ? "Shared memory starts with whatever an earlier block left there. Write every "
                      "element that is read, and put a __syncthreads() between the two."
                    : "Device memory does not start as zero. Write or cudaMemset it before it is "
                      "read.",
                true);
}

std::optional<InstructionId> Origins::unset_variable(Origin origin) const {
  const std::lock_guard lock(mutex_);
  const std::size_t index = origin >> kOffsetBits;
  if (index == 0 || index >= entries_.size() || entries_[index].is_buffer) return std::nullopt;
  return entries_[index].instruction;
}

void Origins::explain(Origin origin, const Modules& modules, Finding& finding) const {
  const std::lock_guard lock(mutex_);
  const std::size_t index = origin >> kOffsetBits;
  if (index == 0 || index >= entries_.size()) return;
  const Entry& entry = entries_[index];
  const std::string what = entry.is_buffer ? entry.description + "+" +
                                                 std::to_string(origin & low_bits(kOffsetBits)) +
                                                 ", which nothing had written, read"
                                           : entry.description + ",";
  finding.details.push_back("The value comes from " + what + " at " +
                            modules.place(entry.instruction) + ".");
  finding.advice = entry.advice;
  // All that comes of one unset variable, or of one function's reading a buffer, is one fault.
  const Site site = modules.site(entry.instruction);
  const ptx::Function* reader = entry.is_buffer ? modules.function_at(entry.instruction) : nullptr;
  finding.cause.key =
      entry.description + " " +
      (reader != nullptr ? reader->name : modules.place(entry.instruction) + site.text);
  finding.cause.add_line({site.source.file, site.source.line});
}

}  // namespace assay::emulator
