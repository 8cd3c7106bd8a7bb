#pragma once

#ifndef ASSAY_REFERENCE_ON_DEVICE

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay::reference {

// How much of its work a reference reports.
enum class Detail {
  none,
  checkpoints,  // the few named values that vector files hold
  rounds,       // those, and every intermediate state down to each round
};

struct Stage {
  std::string name;                 // "x_after_fill", or "block 1, round 6"
  std::vector<std::uint8_t> value;  // words, little-endian
  unsigned word_bytes = 4;
  bool checkpoint = false;
  bool numbers = false;  // small integers such as row indices, best shown in decimal

  std::vector<std::uint64_t> words() const;
  bool operator==(const Stage&) const = default;
};

// Collects stages in the order computed. References take a pointer to one, or null for none.
class Trace {
 public:
  // Puts "label number, " before the name of every state recorded while it lives.
  class Scope {
   public:
    Scope(Trace* trace, std::string_view label) : trace_(trace) {
      if (trace_ != nullptr) outer_length_ = trace_->enter(std::string(label));
    }
    Scope(Trace* trace, std::string_view label, std::uint64_t number) : trace_(trace) {
      if (trace_ != nullptr) outer_length_ = trace_->enter(numbered(label, number));
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (trace_ != nullptr) trace_->prefix_.resize(outer_length_);
    }

   private:
    Trace* trace_;
    std::size_t outer_length_ = 0;
  };

  explicit Trace(Detail detail = Detail::checkpoints) : detail_(detail) {}

  Detail detail() const { return detail_; }
  const std::vector<Stage>& stages() const { return stages_; }
  std::vector<Stage> take() { return std::move(stages_); }

  // A checkpoint inside a Scope belongs to an inner algorithm, and counts as a state.
  template <class Words>
  void checkpoint(std::string_view name, const Words& words) {
    add(name, words, Level::checkpoint);
  }
  void numbers(std::string_view name, const std::vector<std::uint32_t>& values) {
    add(name, values, Level::numbers);
  }
  template <class Words>
  void state(std::string_view name, const Words& words) {
    add(name, words, Level::state);
  }

  // "round 6".
  static std::string numbered(std::string_view label, std::uint64_t number);

 private:
  enum class Level { checkpoint, numbers, state };

  template <class Words>
  void add(std::string_view name, const Words& words, Level level) {
    constexpr unsigned width = sizeof(typename Words::value_type);
    Stage* stage = begin_stage(name, width, level);
    if (stage == nullptr) return;
    stage->value.reserve(words.size() * width);
    for (const std::uint64_t word : words) {
      for (unsigned i = 0; i < width; ++i) stage->value.push_back(std::uint8_t(word >> 8 * i));
    }
  }
  Stage* begin_stage(std::string_view name, unsigned word_bytes, Level level);
  std::size_t enter(const std::string& label);

  Detail detail_;
  std::string prefix_;
  std::vector<Stage> stages_;
};

// The trace if it wants rounds, and otherwise null, so that inner loops run untraced.
inline Trace* for_rounds(Trace* trace) {
  return trace != nullptr && trace->detail() == Detail::rounds ? trace : nullptr;
}

// Runs `rounds(report)`, which calls `report(number, state)` after each round. Untraced, `report`
// is an empty function, so the state stays in registers.
template <class Rounds>
auto with_round_reports(Trace* trace, Rounds rounds) {
  if (for_rounds(trace) == nullptr) return rounds([](unsigned, const auto&) {});
  return rounds([trace](unsigned number, const auto& state) {
    trace->state(Trace::numbered("round", number), state);
  });
}

}  // namespace assay::reference

#endif
