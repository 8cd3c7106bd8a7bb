#include "harness/solver/cuts.h"

#include <algorithm>
#include <array>
#include <queue>
#include <unordered_map>
#include <utility>
#include <vector>

#include "harness/terms/evaluate.h"

namespace assay::solver {
namespace {

constexpr unsigned kTrials = 16;

// The bits of an operand that some bits of a result depend on.
Value bits_needed(const Node& node, unsigned operand, Value bits) {
  bits &= node.mask;
  if (bits == 0) return 0;
  switch (node.op) {
    case Op::extract:
      return bits << node.detail;
    case Op::concat:
      return operand == 0 ? bits >> node.detail : bits & terms::ones(node.detail);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::table:
      return bits;
    case Op::add:
    case Op::subtract:
    case Op::multiply:
      return terms::ones(terms::bit_length(bits));
    case Op::select:
      return operand == 0 ? 1 : bits;
    case Op::read:
      return operand == 0 ? bits : ~Value{0};
    default:
      return ~Value{0};
  }
}

class CutSearch {
 public:
  CutSearch(const Graph& graph, const Samples& samples, Term left, Term right)
      : graph_(&graph), samples_(&samples), trials_(std::min(kTrials, samples.count())) {
    reach(left, {~Value{0}, 0});
    reach(right, {0, ~Value{0}});
  }

  bool run(const CutRules& rules, bool cuts_only_shared, Steps& steps) {
    for (; !frontier_.empty(); steps.spend(1 + std::exchange(evaluations_, 0) / 100)) {
      if (inner_.size() > rules.max_terms || steps.left() == 0) return false;
      const Term term = frontier_.top();
      frontier_.pop();
      const std::uint32_t place = places_.at(term);
      const Node& node = (*graph_)[term];
      const auto [for_left, for_right] = entries_[place].needed;
      const bool is_idle = (for_left | for_right) == 0 && node.op != Op::table;
      const bool is_leaf = is_idle || operand_count(node.op) == 0 || rules.always->contains(term);
      // Tests of one index exclude each other, which samples show too seldom.
      const bool tests_an_index = node.op == Op::equal && graph_->width(node.operands[0]) <= 16;
      const bool must_open = node.op == Op::table || tests_an_index || rules.never.contains(term) ||
                             ((for_left == 0 || for_right == 0) && cuts_only_shared);
      if (is_leaf || (!must_open && agree_when_free(entries_[place]))) {
        entries_[place].is_cut = true;
        continue;
      }
      inner_.push_back(place);
      for (unsigned i = 0; i < operand_count(node.op); ++i) {
        const std::uint32_t operand = reach(
            node.operands[i], {bits_needed(node, i, for_left), bits_needed(node, i, for_right)});
        entries_[place].operands[i] = operand;
      }
    }
    return true;
  }

  bool is_cut(Term term) const { return entries_[places_.at(term)].is_cut; }

 private:
  struct Entry {
    const Node* node;
    std::array<std::uint32_t, 3> operands{};
    std::array<Value, 2> needed{};  // by each side
    bool is_cut = false;
    std::array<Value, kTrials> values;
  };

  std::uint32_t reach(Term term, std::array<Value, 2> needed) {
    const auto [place, is_new] = places_.try_emplace(term, entries_.size());
    if (is_new) {
      Entry& entry = entries_.emplace_back(Entry{&(*graph_)[term]});
      for (unsigned i = 0; i < trials_; ++i) entry.values[i] = (*samples_)(term, i);
      if (!graph_->is_constant(term)) frontier_.push(term);
    }
    for (const unsigned side : {0, 1}) entries_[place->second].needed[side] |= needed[side];
    return place->second;
  }

  Value compute(const Entry& entry, unsigned trial) const {
    const Node& node = *entry.node;
    const auto in = [&](unsigned i) { return entries_[entry.operands[i]].values[trial]; };
    if (node.op != Op::read) return apply(node.op, node.width, node.detail, in(0), in(1), in(2));
    const Entry* cell = &entries_[entry.operands[0]];
    // A table that is not opened yet has none of its cells freed.
    while (cell->node->op == Op::table && cell->operands[0] + cell->operands[1] != 0) {
      cell = &entries_[cell->operands[in(1) >> (cell->node->detail - 1) & 1]];
    }
    if (cell->node->op != Op::table) return cell->values[trial];
    const Term half = cell->node->operands[in(1) >> (cell->node->detail - 1) & 1];
    const Term term = cell_of(*graph_, half, in(1));
    const auto known = places_.find(term);
    return known != places_.end() ? entries_[known->second].values[trial]
                                  : (*samples_)(term, trial);
  }

  // If they do, the entry keeps its random values.
  bool agree_when_free(Entry& entry) {
    const std::array<Value, kTrials> before = entry.values;
    for (unsigned trial = 0; trial < trials_; ++trial) {
      entry.values[trial] = random_value(*entry.node, random_);
      for (std::size_t i = inner_.size(); i-- > 0;) {
        entries_[inner_[i]].values[trial] = compute(entries_[inner_[i]], trial);
      }
      evaluations_ += inner_.size();
      if (entries_[0].values[trial] != entries_[1].values[trial]) {
        entry.values = before;
        return false;
      }
    }
    return true;
  }

  const Graph* graph_;
  const Samples* samples_;
  unsigned trials_;
  Random random_{1};
  std::vector<Entry> entries_;  // the two sides come first
  std::unordered_map<Term, std::uint32_t> places_;
  std::priority_queue<Term> frontier_;
  std::vector<std::uint32_t> inner_;  // the opened entries, newest first
  std::uint64_t evaluations_ = 0;
};

}  // namespace

std::optional<Query> local_query(const Graph& graph, const Samples& samples, Term left, Term right,
                                 const CutRules& rules, Steps& steps) {
  // A term that only one side reads may matter too seldom for samples to show it, as a carry does.
  // But if it truly does not matter, opening it leads all the way to the input.
  for (const bool cuts_only_shared : {true, false}) {
    CutSearch search(graph, samples, left, right);
    if (!search.run(rules, cuts_only_shared, steps)) continue;
    return make_query(graph, left, right, 4 * rules.max_terms,
                      [&](Term term) { return search.is_cut(term); });
  }
  return std::nullopt;
}

}  // namespace assay::solver
