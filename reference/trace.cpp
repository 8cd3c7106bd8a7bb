#include "trace.h"

namespace assay::reference {

std::vector<std::uint64_t> Stage::words() const {
  std::vector<std::uint64_t> result(value.size() / word_bytes);
  for (std::size_t i = 0; i < result.size() * word_bytes; ++i) {
    result[i / word_bytes] |= std::uint64_t{value[i]} << 8 * (i % word_bytes);
  }
  return result;
}

std::string Trace::numbered(std::string_view label, std::uint64_t number) {
  return std::string(label) + ' ' + std::to_string(number);
}

Stage* Trace::begin_stage(std::string_view name, unsigned word_bytes, Level level) {
  const bool is_checkpoint = level != Level::state && prefix_.empty();
  if (detail_ < (is_checkpoint ? Detail::checkpoints : Detail::rounds)) return nullptr;
  stages_.push_back({.name = prefix_ + std::string(name),
                     .word_bytes = word_bytes,
                     .checkpoint = is_checkpoint,
                     .numbers = level == Level::numbers});
  return &stages_.back();
}

std::size_t Trace::enter(const std::string& label) {
  const std::size_t outer_length = prefix_.size();
  prefix_ += label + ", ";
  return outer_length;
}

}  // namespace assay::reference
