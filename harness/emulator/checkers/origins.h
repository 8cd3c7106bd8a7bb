#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "harness/emulator/lanes.h"

namespace assay::emulator {

class Modules;

// Where undefined values come from. An Origin is an entry of this table and an offset in a buffer.
class Origins {
 public:
  // "an uninitialised register", made at an instruction.
  Origin of(InstructionId instruction, std::string_view description, std::string_view advice);
  // Bytes of a buffer that nothing has written, read by an instruction. Add their offset to it.
  Origin unwritten(InstructionId instruction, const Buffer& buffer);

  InstructionId instruction_of(Origin origin) const {
    const std::lock_guard lock(mutex_);
    return entries_.at(origin >> kOffsetBits).instruction;
  }
  // Where a value was made, unless it was read from a buffer.
  std::optional<InstructionId> unset_variable(Origin origin) const;

  // Adds where the value came from, and what to do about it.
  void explain(Origin origin, const Modules& modules, Finding& finding) const;

 private:
  struct Entry {
    InstructionId instruction = 0;
    std::string description, advice;
    bool is_buffer = false;
  };
  static constexpr unsigned kOffsetBits = 40;

  Origin intern(InstructionId instruction, std::string_view description, std::string_view advice,
                bool is_buffer);

  mutable std::mutex mutex_;
  std::vector<Entry> entries_{Entry{}};
  std::unordered_map<InstructionId, std::map<std::string, Origin, std::less<>>> known_;
};

}  // namespace assay::emulator
