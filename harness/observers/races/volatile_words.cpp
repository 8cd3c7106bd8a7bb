#include "harness/observers/races/volatile_words.h"

#include <map>

namespace assay::observers {

void VolatileWords::note_use(const emulator::MemoryEvent& event, LaneMask lanes, ValueUse use) {
  const ptx::Space space = event.buffer->space;
  if (is_data(use, space) || use == ValueUse::bound || use == ValueUse::guess) return;
  const bool carries_data = event.kind != emulator::AccessKind::store &&
                            (use == ValueUse::awaited || space != ptx::Space::shared);
  for (const unsigned lane : EachLane(lanes)) {
    Facts& facts = words_[word_of(event, lane)];
    facts.is_flag = true;
    facts.carries_data |= carries_data;
  }
}

void VolatileWords::add(Word word, const Conflict& conflict) {
  const bool has_load = conflict.earlier.kind == emulator::AccessKind::load ||
                        conflict.later.kind == emulator::AccessKind::load;
  Facts& facts = words_[word];
  if (facts.excuses(has_load) || facts.conflicts[has_load]) return;
  facts.conflicts[has_load] = conflicts_.size();
  conflicts_.push_back(conflict);
}

void VolatileWords::end_launch(ConflictLog& log) {
  if (words_.empty()) return;
  std::map<std::pair<Word, bool>, std::uint32_t> faults;
  for (const auto& [word, facts] : words_) {
    for (const bool has_load : {false, true}) {
      const std::optional<std::uint32_t> conflict = facts.conflicts[has_load];
      if (conflict && !facts.excuses(has_load)) faults[{word, has_load}] = *conflict;
    }
  }
  for (const auto& [key, conflict] : faults) log.add(conflicts_[conflict]);
  conflicts_.clear();
  words_ = decltype(words_)(&nodes_);
}

}  // namespace assay::observers
