#include "harness/solver/pairing.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "harness/solver/cuts.h"
#include "harness/solver/sums.h"

namespace assay::solver {
namespace {

constexpr std::size_t kMaxCandidates = 3;
// A value before its last correction rightly differs from the result, and the next pair holds.
// After a fault every later pair fails, at ever greater cost.
constexpr unsigned kMaxFailures = 8;
constexpr unsigned kMaxFailuresToWiden = 3;
constexpr unsigned kWidenings = 3;
// Two of the reference's own values are worth merging only if that is easy.
constexpr std::uint64_t kStepsForEasyPair = 30'000;

void open_below(const Graph& graph, Term term, unsigned levels, std::unordered_set<Term>& opened) {
  const Node& node = graph[term];
  if (levels == 0 || operand_count(node.op) == 0) return;
  opened.insert(term);
  const bool only_moves_bits = node.op == Op::extract || node.op == Op::concat;
  for (unsigned i = 0; i < operand_count(node.op); ++i) {
    open_below(graph, node.operands[i], only_moves_bits ? levels : levels - 1, opened);
  }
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
    : graph_(&graph), samples_(&samples), cache_(&cache), steps_(&steps), limits_(limits) {}

void Pairing::update() {
  samples_->update();
  while (states_.size() < graph_->size()) {
    const Node& node = (*graph_)[static_cast<Term>(states_.size())];
    State next;
    for (unsigned i = 0; i < operand_count(node.op); ++i) {
      next.failures = std::max(next.failures, state(node.operands[i]).failures);
    }
    states_.push_back(next);
  }
}

// It ignores leading zeros, and the sense of a condition. There is none for a value that is nearly
// always the same, since samples cannot tell such values apart.
std::optional<std::uint64_t> Pairing::signature(Slice slice) const {
  constexpr unsigned kMinChanges = 7;
  const Value mask = (*graph_)[slice.term].mask >> slice.low & terms::ones(slice.width);
  const auto value_in = [&](unsigned i) { return (*samples_)(slice.term, i) >> slice.low & mask; };
  const Value flip = mask == 1 ? value_in(0) : 0;
  std::uint64_t hash = 0;
  unsigned changes = 0;
  Value last = 0;
  for (unsigned i = 0; i < samples_->count(); ++i) {
    const Value value = value_in(i) ^ flip;
    hash = mix_bits(hash + static_cast<std::uint64_t>(value)) +
           static_cast<std::uint64_t>(value >> 64);
    changes += i > 0 && value != last ? 1 : 0;
    last = value;
  }
  return changes >= std::min(kMinChanges, samples_->count() - 3) ? std::optional(hash)
                                                                 : std::nullopt;
}

// One side may hold in halves what the other holds whole.
void Pairing::offer(Slice slice) {
  const auto key = signature(slice);
  if (key && candidates_.count(*key) < kMaxCandidates) candidates_.emplace(*key, slice);
  if (slice.width <= 32 || (*graph_)[slice.term].op == Op::concat) return;
  const std::uint8_t half = slice.width > 64 ? 64 : 32;
  offer({slice.term, slice.low, half});
  offer({slice.term, static_cast<std::uint8_t>(slice.low + half),
         static_cast<std::uint8_t>(slice.width - half)});
}

bool Pairing::has_candidates(Slice slice) const {
  const auto key = signature(slice);
  return key && candidates_.contains(*key);
}

bool Pairing::prove(Term kernel, Term reference) {
  if (failed_.contains({kernel, reference})) return false;
  if (is_same_sum(*graph_, kernel, reference, *steps_)) return true;
  update();
  Suspect suspect{kernel, reference, {line_, (*graph_)[reference].line}};
  const bool is_brief = !in_kernel_ || wasted_ >= limits_.wasted;
  const bool may_widen = !is_brief && state(kernel).failures <= kMaxFailuresToWiden;
  const std::uint64_t limit = is_brief ? kStepsForEasyPair : limits_.per_pair;
  Steps steps(*steps_, limit);
  std::unordered_set<Term> opened;
  for (unsigned round = 0; round <= (may_widen ? kWidenings : 0); ++round) {
    const auto query = local_query(*graph_, *samples_, kernel, reference, opened, steps);
    if (!query) break;
    const Outcome& outcome = cache_->decide(*query, Steps(steps, limit / (round == 0 ? 2 : 8)));
    if (outcome.is_equal()) return true;
    suspect.is_open = !outcome.differs();
    if (!outcome.differs()) break;
    if (round == 0) describe(*query, outcome.values, suspect);
    // The cuts may never take those values together.
    const std::size_t before = opened.size();
    for (const Term cut : query->variables) open_below(*graph_, cut, 1 << round, opened);
    if (opened.size() == before) break;
  }
  if (!in_kernel_) return false;
  wasted_ += steps.spent();
  failed_.emplace(kernel, reference);
  suspects_.push_back(std::move(suspect));
  return false;
}

bool Pairing::prove_output(Term kernel, Term reference) {
  if (kernel == reference) return true;
  update();
  line_ = (*graph_)[kernel].line;
  return state(kernel).failures < kMaxFailures && steps_->left() > 0 && prove(kernel, reference);
}

std::optional<Term> Pairing::find_equal(Slice slice) {
  const auto key = signature(slice);
  if (!key) return std::nullopt;
  std::vector<Slice> candidates;
  for (auto [at, end] = candidates_.equal_range(*key); at != end; ++at) {
    candidates.push_back(at->second);
  }
  std::ranges::sort(candidates, {}, [](Slice other) { return std::pair(other.term, other.low); });

  Graph& graph = *graph_;
  for (const Slice other : candidates) {
    const unsigned width = std::max(slice.width, other.width);
    const Term ours = graph.resize(graph.extract(slice.term, slice.low, slice.width), width);
    Term theirs = graph.resize(graph.extract(other.term, other.low, other.width), width);
    update();
    if ((*samples_)(ours, 0) != (*samples_)(theirs, 0)) {
      theirs = graph.bit_xor(theirs, graph.constant(width, 1));
    }
    if (ours == theirs || prove(ours, theirs)) return graph.resize(theirs, slice.width);
  }
  if (in_kernel_ && !candidates.empty()) ++state(slice.term).failures;
  return std::nullopt;
}

Term Pairing::replace(Term term, std::uint32_t line) {
  update();
  if (state(term).is_seen) return state(term).replacement;
  line_ = line;
  const Node node = (*graph_)[term];
  const bool is_extension = node.op == Op::concat && (*graph_)[node.operands[0]].max == 0;
  const Slice whole{term, 0, node.width};
  std::optional<Term> equal;
  // A stored word's bytes are compared as that word, or not at all.
  const bool is_byte = node.op == Op::extract && node.width == 8;
  if (node.op != Op::constant && node.op != Op::table && !is_extension && !is_byte) {
    if (state(term).failures < kMaxFailures && steps_->left() > 0) {
      equal = find_equal(whole);
      const Slice low{term, 0, 32};
      const Slice high{term, 32, 32};
      if (!equal && in_kernel_ && node.width == 64 && node.op != Op::concat &&
          !has_candidates(whole) && has_candidates(low) && has_candidates(high)) {
        const auto below = find_equal(low);
        const auto above = below ? find_equal(high) : std::nullopt;
        if (above) equal = graph_->concat(*above, *below);
      }
    }
    if (!equal && !in_kernel_) offer(whole);
  }
  state(term).is_seen = true;
  return state(term).replacement = equal.value_or(term);
}

}  // namespace assay::solver
