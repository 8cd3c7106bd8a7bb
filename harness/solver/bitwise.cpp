#include "harness/solver/bitwise.h"

#include <algorithm>
#include <iterator>

namespace assay::solver {
namespace {

constexpr std::size_t kMaxWords = 4;

void split_columns(std::vector<Value>& columns, Value constant) {
  for (std::size_t i = columns.size(); i-- > 0;) {
    const Value set = columns[i] & constant;
    if (set == 0 || set == columns[i]) continue;
    columns[i] ^= set;
    columns.push_back(set);
  }
}

}  // namespace

BitwiseForms::BitwiseForms(const Query& query, Algebra& algebra)
    : query_(&query), algebra_(&algebra) {
  for (std::uint32_t i = 0; i < query.nodes.size(); ++i) {
    const Node& node = query.nodes[i];
    if (node.op != Op::bit_and && node.op != Op::bit_or && node.op != Op::bit_xor) continue;
    std::vector<Value>& columns = columns_[node.width];
    if (columns.empty()) columns.push_back(terms::ones(node.width));
    const TruthTable& table = tables_[Term{i}] = combine(node);
    for (const Value result : table.results) split_columns(columns, result);
  }
}

BitwiseForms::TruthTable BitwiseForms::table_of(Term term, bool opens) const {
  const Node& node = (*query_)[term];
  if (node.op == Op::constant) return {{}, {node.max}};
  if (opens && tables_.contains(term)) return tables_.at(term);
  return {{term}, {0, terms::ones(node.width)}};
}

BitwiseForms::TruthTable BitwiseForms::combine(const Node& node) const {
  TruthTable a;
  TruthTable b;
  TruthTable both;
  for (const bool opens : {true, false}) {
    a = table_of(node.operands[0], opens);
    b = table_of(node.operands[1], opens);
    both.words.clear();
    std::ranges::set_union(a.words, b.words, std::back_inserter(both.words));
    if (both.words.size() <= kMaxWords) break;
  }
  for (unsigned row = 0; row >> both.words.size() == 0; ++row) {
    const auto result = [&](const TruthTable& part) {
      unsigned own_row = 0;
      for (std::size_t i = 0; i < part.words.size(); ++i) {
        own_row |= (row >> (std::ranges::find(both.words, part.words[i]) - both.words.begin()) & 1)
                   << i;
      }
      return part.results[own_row];
    };
    both.results.push_back(apply(node.op, node.width, 0, result(a), result(b), 0));
  }
  return both;
}

Bounded BitwiseForms::common_bits(const std::vector<Term>& words, Value columns,
                                  std::span<const Bounded> values) {
  if (words.empty()) return Bounded::constant(integer_of(columns));
  if (const auto known = symbols_.find({words, columns}); known != symbols_.end())
    return known->second;
  const std::vector<Value>& all = columns_.at((*query_)[words[0]].width);
  Bounded result;
  if (words.size() == 1 && columns == all[0]) {
    // A word is the sum of its columns.
    result = values[number_of(words[0])];
    for (std::size_t i = 1; i < all.size(); ++i)
      result = result - common_bits(words, all[i], values);
  } else {
    Value mask = columns;
    std::vector<Polynomial> operands;
    for (const Term word : words) {
      mask &= (*query_)[word].mask;
      operands.push_back(values[number_of(word)].polynomial);
    }
    if (mask != 0) result = algebra_->common_bits(std::move(operands), integer_of(mask));
  }
  return symbols_[{words, columns}] = result;
}

Bounded BitwiseForms::sum_for(Term term, std::span<const Bounded> values) {
  const TruthTable& table = tables_.at(term);
  Bounded sum;
  for (const Value columns : columns_.at((*query_)[term].width)) {
    // By inclusion and exclusion, a row's factor is its result less those of the rows within it.
    std::vector<int> factors;
    for (unsigned row = 0; row < table.results.size(); ++row) {
      int factor = (table.results[row] & columns) != 0 ? 1 : 0;
      for (unsigned part = 0; part < row; ++part) factor -= (part & ~row) == 0 ? factors[part] : 0;
      factors.push_back(factor);
      if (factor == 0) continue;
      std::vector<Term> words;
      for (std::size_t i = 0; i < table.words.size(); ++i) {
        if ((row >> i & 1) != 0) words.push_back(table.words[i]);
      }
      algebra_->charge(1);
      sum = std::move(sum) + common_bits(words, columns, values) * factor;
    }
  }
  sum.low = std::max<Integer>(sum.low, 0);
  sum.high = std::min(sum.high, integer_of((*query_)[term].max));
  algebra_->note(sum);
  return sum;
}

}  // namespace assay::solver
