#include "harness/terms/choices.h"

#include <algorithm>
#include <map>

namespace assay::terms {
namespace {

// The bits of other terms that decide a term's value.
using Support = std::map<Term, Value>;

unsigned bits_in(const Support& support) {
  unsigned bits = 0;
  for (const auto& [term, mask] : support) bits += count_ones(mask);
  return bits;
}

// Finds a small support among the nearest terms, and evaluates a term from it.
class SupportSearch {
 public:
  explicit SupportSearch(const Graph& graph) : graph_(&graph) {}

  const Support& support_of(Term term, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 24;
    constexpr std::size_t kMaxTerms = 256;
    if (const auto known = found_.find(term); known != found_.end()) return known->second.support;
    const Node& node = (*graph_)[term];
    if (node.op == Op::constant) return found_[term].support;
    Support own{{term, node.mask}};
    if (node.op == Op::extract) own = {{node.operands[0], node.mask << node.detail}};
    if (operand_count(node.op) > 0 && node.op != Op::read && depth < kMaxDepth &&
        found_.size() < kMaxTerms) {
      Support below;
      for (unsigned i = 0; i < operand_count(node.op); ++i) {
        for (const auto& [source, mask] : support_of(node.operands[i], depth + 1)) {
          below[source] |= mask;
        }
      }
      if (bits_in(below) <= bits_in(own)) return (found_[term] = {below, true}).support;
    }
    return (found_[term] = {own, false}).support;
  }

  // `known` is only a cache. `sources` must hold the support's bits.
  Value value_of(Term term, const Support& sources, Support& known) const {
    const Node& node = (*graph_)[term];
    if (node.op == Op::constant) return node.max;
    if (const auto cached = known.find(term); cached != known.end()) return cached->second;
    Value value = 0;
    if (found_.at(term).from_operands) {
      Value in[3] = {};
      for (unsigned i = 0; i < operand_count(node.op); ++i) {
        in[i] = value_of(node.operands[i], sources, known);
      }
      value = apply(node.op, node.width, node.detail, in[0], in[1], in[2]);
    } else if (node.op == Op::extract) {
      value = sources.at(node.operands[0]) >> node.detail & node.mask;
    } else {
      value = sources.at(term);
    }
    // A value past the bound never occurs, and as an address it would lie outside its array.
    return known[term] = std::min(value, node.max);
  }

 private:
  struct Found {
    Support support;
    bool from_operands = false;
  };

  const Graph* graph_;
  std::map<Term, Found> found_;
};

}  // namespace

std::optional<Choices> choices_of(Graph& graph, Term term, unsigned max_bits) {
  if (const auto known = graph.value_of(term)) {
    return Choices{Term{}, std::vector(2, static_cast<std::uint64_t>(*known))};
  }
  SupportSearch search(graph);
  const Support support = search.support_of(term);
  if (bits_in(support) > max_bits) return std::nullopt;

  std::vector<std::pair<Term, unsigned>> places;
  std::vector<Term> bits;
  for (const auto& [source, mask] : support) {
    for (Value rest = mask; rest != 0; rest &= rest - 1) {
      places.emplace_back(source, trailing_zeros(rest));
      bits.push_back(graph.extract(source, trailing_zeros(rest), 1));
    }
  }
  Choices choices{graph.concat(bits), {}};
  for (std::uint64_t index = 0; index >> bits.size() == 0; ++index) {
    Support sources;
    Support known;
    for (std::size_t i = 0; i < places.size(); ++i) {
      sources[places[i].first] |= Value{index >> i & 1} << places[i].second;
    }
    choices.values.push_back(search.value_of(term, sources, known));
  }
  return choices;
}

}  // namespace assay::terms
