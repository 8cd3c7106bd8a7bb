#pragma once

#include <vector>

#include "harness/solver/query.h"

namespace assay::solver {

// For tests: a term with C's operators.
struct Word {
  Graph* graph;
  Term term;

  unsigned width() const { return graph->width(term); }
  Word constant(Value value) const { return {graph, graph->constant(width(), value)}; }
  Word to(unsigned bits) const { return {graph, graph->resize(term, bits)}; }
  Word slice(unsigned low, unsigned bits) const { return {graph, graph->extract(term, low, bits)}; }
  Word operator~() const { return {graph, graph->bit_not(term)}; }
  Word rotated(unsigned bits) const {
    const Word high = slice(0, bits);
    return {graph, graph->concat(high.term, slice(bits, width() - bits).term)};
  }
};

#define ASSAY_WORD_OPERATOR(symbol, method)            \
  inline Word operator symbol(Word a, Word b) {        \
    return {a.graph, a.graph->method(a.term, b.term)}; \
  }                                                    \
  inline Word operator symbol(Word a, Value b) { return a symbol a.constant(b); }
ASSAY_WORD_OPERATOR(+, add)
ASSAY_WORD_OPERATOR(-, subtract)
ASSAY_WORD_OPERATOR(*, multiply)
ASSAY_WORD_OPERATOR(%, remainder)
ASSAY_WORD_OPERATOR(&, bit_and)
ASSAY_WORD_OPERATOR(|, bit_or)
ASSAY_WORD_OPERATOR(^, bit_xor)
ASSAY_WORD_OPERATOR(<, less)
ASSAY_WORD_OPERATOR(==, equal)
#undef ASSAY_WORD_OPERATOR

inline Word join(Word high, Word low) {
  return {low.graph, low.graph->concat(high.term, low.term)};
}

inline Word choose(Word condition, Word a, Word b) {
  return {a.graph, a.graph->select(condition.term, a.term, b.term)};
}

inline std::vector<Word> input_words(Graph& graph, unsigned count, unsigned bits) {
  std::vector<Word> words;
  for (unsigned i = 0; i < count; ++i)
    words.push_back({&graph, graph.input(i * bits / 8, bits / 8)});
  return words;
}

}  // namespace assay::solver
