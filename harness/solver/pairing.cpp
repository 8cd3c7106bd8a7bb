#include "harness/solver/pairing.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "harness/solver/cuts.h"

namespace assay::solver {
namespace {

// A value before its last correction rightly differs from the result, and a later pair holds.
// After a fault every later pair fails, at ever greater cost.
constexpr unsigned kMaxFailures = 24;
constexpr unsigned kWidenings = 3;
constexpr std::uint64_t kBriefSteps = 60'000;
constexpr std::size_t kMaxLocalTerms = 3000;
constexpr std::size_t kBriefTerms = 300;
constexpr std::size_t kTermsWithinReference = 24;

void open_below(const Graph& graph, Term term, unsigned levels, std::unordered_set<Term>& opened) {
  const Node& node = graph[term];
  if (levels == 0 || operand_count(node.op) == 0) return;
  opened.insert(term);
  const bool only_moves_bits = node.op == Op::extract || node.op == Op::concat;
  for (unsigned i = 0; i < operand_count(node.op); ++i) {
    open_below(graph, node.operands[i], only_moves_bits ? levels : levels - 1, opened);
  }
}

// Only where `from` is near.
Term substituted(Graph& graph, Term term, Term from, Term to, unsigned levels) {
  if (term == from) return to;
  const Node node = graph[term];
  if (levels == 0 || term < from || operand_count(node.op) == 0) return term;
  Term operands[3] = {};
  for (unsigned i = 0; i < operand_count(node.op); ++i) {
    operands[i] = substituted(graph, node.operands[i], from, to, levels - 1);
  }
  return graph.rebuild(node, operands);
}

void describe(const Query& query, const std::vector<Value>& values, Suspect& suspect) {
  const std::vector<Value> all = values_of(query, values);
  suspect.cuts = query.variables;
  suspect.values = values;
  solve::Difference& difference = suspect.difference;
  for (const Value value : values) difference.operands.push_back(fmt::format("{:#x}", value));
  difference.kernel_value = fmt::format("{:#x}", all[number_of(query.left)]);
  difference.reference_value = fmt::format("{:#x}", all[number_of(query.right)]);
}

}  // namespace

Pairing::Pairing(Graph& graph, Samples& samples, QueryCache& cache, Steps& steps, Limits limits)
    : graph_(&graph),
      samples_(&samples),
      cache_(&cache),
      steps_(&steps),
      limits_(limits),
      candidates_(graph, samples),
      sums_(graph),
      cases_(graph, [this](Term term) {
        return number_of(term) < states_.size() && state(term).is_seen ? state(term).replacement
                                                                       : term;
      }) {}

void Pairing::update() {
  samples_->update();
  while (states_.size() < graph_->size()) {
    const Node& node = (*graph_)[static_cast<Term>(states_.size())];
    State next;
    for (unsigned i = 0; i < operand_count(node.op); ++i) {
      next.failures = std::max(next.failures, state(node.operands[i]).failures);
      next.is_unreduced = next.is_unreduced || state(node.operands[i]).is_unreduced;
    }
    states_.push_back(next);
    sums_.add_next(!in_kernel_);
  }
}

Term Pairing::settle(Term term, Term replacement) {
  update();
  for (const Term each : {replacement, term}) {
    state(each).is_seen = true;
    state(each).replacement = replacement;
  }
  return replacement;
}

Term Pairing::term_of(Slice slice, unsigned width) {
  const Term term = graph_->resize(graph_->extract(slice.term, slice.low, slice.width), width);
  update();
  return term;
}

std::optional<Value> Pairing::modulus_of(Term term) const {
  const Node& node = (*graph_)[term];
  return node.op == Op::remainder ? graph_->value_of(node.operands[1]) : std::nullopt;
}

bool Pairing::prove(Term kernel, Term reference, Effort effort) {
  if (failed_.contains({kernel, reference})) return false;
  update();
  if (kernel == reference || sums_.are_same(kernel, reference, *steps_)) return true;
  Suspect suspect{kernel, reference, {line_, (*graph_)[core_of(*graph_, reference)].line}};
  const bool is_brief = effort == Effort::brief || wasted_ >= limits_.wasted;
  const std::uint64_t limit = is_brief ? kBriefSteps : limits_.per_pair;
  Steps steps(*steps_, limit);
  if (effort == Effort::full && prove_by_cases(kernel, reference, steps)) return true;
  CutRules rules{{},
                 &always_cut_,
                 !in_kernel_ ? kTermsWithinReference
                 : is_brief  ? kBriefTerms
                             : kMaxLocalTerms};
  for (unsigned round = 0; round <= (is_brief ? 0 : kWidenings); ++round) {
    const auto query = local_query(*graph_, *samples_, kernel, reference, rules, steps);
    if (!query) break;
    const Outcome& outcome = cache_->decide(*query, Steps(steps, limit / (round == 0 ? 2 : 8)));
    if (outcome.is_equal()) {
      if (!is_brief) wasted_ = 0;
      return true;
    }
    if (!outcome.differs()) {
      suspect.is_open = round == 0 || is_arithmetic(*query);
      break;
    }
    if (round == 0) describe(*query, outcome.values, suspect);
    // The cuts may never take those values together.
    const std::size_t before = rules.never.size();
    for (const Term cut : query->variables) open_below(*graph_, cut, 1 << round, rules.never);
    if (rules.never.size() == before) break;
  }
  if (effort == Effort::brief) return false;
  wasted_ += steps.spent();
  failed_.emplace(kernel, reference);
  suspects_.push_back(std::move(suspect));
  return false;
}

bool Pairing::prove_by_cases(Term kernel, Term reference, Steps& steps) {
  const std::optional<Term> index = cases_.index_near(reference);
  if (!index) return false;
  Steps share(steps, steps.left() / 2);
  for (std::uint32_t value = 0; value <= (*graph_)[*index].max; ++value) {
    const Term ours = cases_.specialise(kernel, *index, value, share);
    if (!prove(ours, cases_.specialise(reference, *index, value, share), Effort::brief))
      return false;
  }
  return true;
}

bool Pairing::prove_output(Term kernel, Term reference) {
  update();
  line_ = (*graph_)[core_of(*graph_, kernel)].line;
  return state(kernel).failures < kMaxFailures && steps_->left() > 0 &&
         prove(kernel, reference, Effort::full);
}

// A kernel may leave p in a value, and take it out only at the end. The value then becomes the
// remainder or the remainder plus p, by a condition that later proofs take for any.
std::optional<Term> Pairing::pair_with_remainder(Term kernel, Term remainder) {
  Graph& graph = *graph_;
  // A further correction needs to know where the last one left p.
  if (const auto last = unreduced_.find(remainder); last != unreduced_.end()) {
    kernel = substituted(graph, kernel, last->second.first, last->second.second, 8);
  }
  const unsigned width = graph.width(kernel);
  const Value modulus = *modulus_of(remainder);
  const Term reduced = graph.resize(remainder, width);
  const Term p = graph.constant(width, modulus);
  const Term is_reduced = graph.less(kernel, p);
  const Term corrected = graph.select(is_reduced, kernel, graph.subtract(kernel, p));
  if (!prove(corrected, reduced, Effort::full)) {
    if (!suspects_.empty() && suspects_.back().kernel == corrected)
      suspects_.back().kernel = kernel;
    return std::nullopt;
  }
  std::erase_if(suspects_, [&](const Suspect& suspect) { return suspect.reference == reduced; });
  if (prove(kernel, reduced, Effort::brief)) return reduced;

  const Term has_room = graph.less(reduced, graph.negate(p));
  const Term holds_p = graph.bit_and(graph.bit_not(is_reduced), has_room);
  update();
  always_cut_.insert(is_reduced);
  state(holds_p) = {.is_unreduced = true};
  const Term replacement = graph.select(holds_p, graph.add(reduced, p), reduced);
  unreduced_[remainder] = {replacement, kernel};
  return replacement;
}

// Only the whole value is congruent to anything.
std::optional<Term> Pairing::pair_half_of_remainder(Term half, Slice candidate) {
  auto& [low, high] = halves_[candidate.term];
  (candidate.low == 0 ? low : high) = half;
  if (low == Term{} || high == Term{}) return std::nullopt;
  const auto whole = pair_with_remainder(graph_->concat(high, low), candidate.term);
  if (!whole) return std::nullopt;
  const Term below = settle(low, graph_->extract(*whole, 0, 32));
  const Term above = settle(high, graph_->extract(*whole, 32, 32));
  halves_.erase(candidate.term);
  return candidate.low == 0 ? below : above;
}

std::optional<Term> Pairing::find_equal(Slice slice) {
  const std::vector<Slice> candidates = candidates_.like(slice);
  // Two of the reference's own values are worth merging only if that is easy.
  for (const Effort effort : {Effort::brief, Effort::full}) {
    if (effort == Effort::full && !in_kernel_) return std::nullopt;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Slice other = candidates[effort == Effort::brief ? i : candidates.size() - 1 - i];
      const unsigned width = std::max(slice.width, other.width);
      const Term ours = term_of(slice, width);
      Term theirs = term_of(other, width);
      if ((*samples_)(ours, 0) != (*samples_)(theirs, 0)) {
        theirs = graph_->bit_xor(theirs, graph_->constant(width, 1));
      }
      const Value modulus = modulus_of(other.term).value_or(0);
      std::optional<Term> equal;
      if (ours == theirs) {
        equal = theirs;
      } else if (modulus == 0 || effort == Effort::brief) {
        if ((modulus != 0 || !state(ours).is_unreduced) && prove(ours, theirs, effort))
          equal = theirs;
      } else if (slice.width == 32 && terms::bit_length(modulus - 1) > 32 &&
                 terms::bit_length(modulus) <= 64) {
        equal = pair_half_of_remainder(term_of(slice, 32), other);
      } else if (other.low == 0 && modulus <= terms::ones(slice.width)) {
        equal = pair_with_remainder(term_of(slice, slice.width), other.term);
      }
      if (equal) return graph_->resize(*equal, slice.width);
    }
  }
  if (!candidates.empty()) ++state(slice.term).failures;
  return std::nullopt;
}

// The reference may hold in halves what the kernel holds whole. And a compiler may keep a 32-bit
// sum in 64 bits, with rubbish above it.
std::optional<Term> Pairing::find_equal_halves(Term term) {
  const Node node = (*graph_)[term];
  const Slice low{term, 0, 32};
  const Slice high{term, 32, 32};
  if (!in_kernel_ || node.width != 64 || node.op == Op::concat || candidates_.like(low).empty() ||
      !candidates_.like({term, 0, 64}).empty()) {
    return std::nullopt;
  }
  const bool can_wrap =
      node.op == Op::add &&
      (*graph_)[node.operands[0]].max + (*graph_)[node.operands[1]].max > node.max;
  if (!can_wrap && candidates_.like(high).empty()) return std::nullopt;
  const auto below = find_equal(low);
  if (!below) return std::nullopt;
  const auto above = find_equal(high);
  if (!above && !can_wrap) return std::nullopt;
  return graph_->concat(above ? *above : graph_->extract(term, 32, 32), *below);
}

Term Pairing::replace(Term term, std::uint32_t line) {
  update();
  if (state(term).is_seen) return state(term).replacement;
  const Node node = (*graph_)[term];
  // A slice is never what went wrong, and is often made where the value is stored.
  line_ = node.op == Op::extract ? (*graph_)[node.operands[0]].line : line;
  const bool is_extension = node.op == Op::concat && (*graph_)[node.operands[0]].max == 0;
  // A stored word's bytes are compared as that word, or not at all.
  const bool is_byte = node.op == Op::extract && node.width == 8;
  if (node.op == Op::constant || node.op == Op::table || is_extension || is_byte) {
    return settle(term, term);
  }
  const Slice whole{term, 0, node.width};
  std::optional<Term> equal;
  if (state(term).failures < kMaxFailures && steps_->left() > 0) {
    equal = find_equal(whole);
    if (!equal) equal = find_equal_halves(term);
  }
  if (!equal && !in_kernel_) candidates_.add(whole);
  return settle(term, equal.value_or(term));
}

}  // namespace assay::solver
