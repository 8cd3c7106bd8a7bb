#include "harness/solver/samples.h"

#include "harness/terms/evaluate.h"

namespace assay::solver {

std::uint64_t Samples::input_word(unsigned sample, std::uint64_t index) const {
  Random random(derive_seed(sample, index));
  const Node word{.max = terms::ones(64), .mask = terms::ones(64), .width = 64};
  if (sample < random_count()) return random.next();
  return sample % 2 == 0 ? edge_value(word, random)
                         : run_value(word, random, derive_seed(sample, index / 4) + 1);
}

Bytes Samples::input(unsigned sample, std::uint64_t size) const {
  Bytes bytes(size);
  for (std::uint64_t i = 0; i < size; ++i) bytes[i] = input_word(sample, i / 8) >> i % 8 * 8;
  return bytes;
}

inline Value Samples::compute(const Node& node, unsigned sample) const {
  const auto operand = [&](unsigned i) { return (*this)(node.operands[i], sample); };
  switch (node.op) {
    case Op::constant:
      return node.max;
    case Op::input:
      return input_word(sample, node.detail);
    case Op::unknown: {
      Random random(derive_seed(~std::uint64_t{sample}, node.detail));
      return random_value(node, random);
    }
    case Op::read:
      return (*this)(cell_of(*graph_, node.operands[0], operand(1)), sample);
    default:
      return apply(node.op, node.width, node.detail, operand(0), operand(1), operand(2));
  }
}

void Samples::update() {
  constexpr std::size_t kBlockWords = 1 << 17;
  while (rows_.size() < graph_->size()) {
    const Node& node = (*graph_)[static_cast<Term>(rows_.size())];
    const unsigned words = node.width <= 64 ? count_ : 2 * count_;
    if (blocks_.empty() || blocks_.back().size() + words > kBlockWords) {
      blocks_.emplace_back().reserve(kBlockWords);
    }
    std::vector<std::uint64_t>& block = blocks_.back();
    block.resize(block.size() + words);
    std::uint64_t* row = &block[block.size() - words];
    for (unsigned sample = 0; sample < count_; ++sample) {
      const Value value = compute(node, sample);
      row[sample] = value;
      if (node.width > 64) row[count_ + sample] = value >> 64;
    }
    rows_.push_back(row);
  }
}

}  // namespace assay::solver
