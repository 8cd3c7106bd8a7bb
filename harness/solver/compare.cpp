#include "harness/solver/compare.h"

#include <algorithm>
#include <new>
#include <stdexcept>
#include <utility>

#include "harness/solver/clauses.h"
#include "harness/solver/decide.h"
#include "harness/solver/inputs.h"
#include "harness/solver/pairing.h"
#include "harness/terms/evaluate.h"

namespace assay::solver {
namespace {

// Each is for an effort of 100.
constexpr std::uint64_t kPairingSteps = 60'000'000;
constexpr std::uint64_t kStepsPerPair = 16'000'000;
constexpr std::uint64_t kSearchSteps = 8'000'000;
constexpr std::uint64_t kLeftoverSteps = 12'000'000;

constexpr std::size_t kMaxWholeQuery = 5000;
constexpr std::size_t kSearchedSuspects = 6;

unsigned samples_for(const solve::Comparison& comparison) {
  constexpr std::size_t kWordsOfLargeGraphs = 6'000'000;
  const std::size_t words = comparison.kernel.nodes.size() + comparison.reference.nodes.size();
  return words < kWordsOfLargeGraphs ? Samples::kMaxCount : 8;
}

class Proof {
 public:
  explicit Proof(const solve::Comparison& comparison)
      : comparison_(&comparison), samples_(graph_, samples_for(comparison)) {}

  solve::Answer run() {
    try {
      pair_terms();
      answer_.verdict = settle();
    } catch (const terms::TooManyTerms& error) {
      answer_.reason = error.what();
    }
    if (answer_.verdict != solve::Verdict::not_proved) answer_.reason.clear();
    if (answer_.verdict == solve::Verdict::proved) answer_.difference.reset();
    answer_.terms = graph_.size();
    answer_.queries = cache_.queries();
    answer_.distinct_queries = cache_.distinct_queries();
    answer_.steps = steps_.spent();
    return answer_;
  }

 private:
  std::uint64_t scaled(std::uint64_t steps) const { return steps / 100 * comparison_->effort; }

  void pair_terms() {
    Steps steps(steps_, scaled(kPairingSteps));
    Pairing pairing(graph_, samples_, cache_, steps, scaled(kStepsPerPair));
    const auto replace = [&](Term term, std::uint32_t line) { return pairing.replace(term, line); };
    if (comparison_->prepare) prepared_ = load(*comparison_->prepare, graph_, {}, replace).outputs;
    const terms::Loaded reference = load(comparison_->reference, graph_, prepared_, replace);
    pairing.start_kernel();
    const terms::Loaded kernel = load(comparison_->kernel, graph_, prepared_, replace);
    if (kernel.outputs.size() != reference.outputs.size()) {
      throw std::invalid_argument("the two programs have different numbers of outputs");
    }
    for (std::size_t i = 0; i < kernel.outputs.size(); ++i) {
      leave(kernel.outputs[i], reference.outputs[i]);
    }
    for (const Term condition : kernel.forbidden) leave(condition, Term{});
    for (const Term condition : reference.forbidden) leave(condition, Term{});
    keep_suspects_of_leftovers(pairing.suspects());
    pairing_ran_out_ = steps.left() == 0;
  }

  void leave(Term kernel, Term reference) {
    if (kernel != reference) leftovers_.emplace_back(kernel, reference);
  }

  // A suspect that a later pair made good is no longer part of any output.
  void keep_suspects_of_leftovers(const std::vector<Suspect>& suspects) {
    if (leftovers_.empty()) return;
    std::vector<bool> needed(graph_.size());
    for (const auto& [kernel, reference] : leftovers_) needed[number_of(kernel)] = true;
    for (std::uint32_t number = graph_.size(); number-- > 0;) {
      const Node& node = graph_[Term{number}];
      for (unsigned i = 0; needed[number] && i < operand_count(node.op); ++i) {
        needed[number_of(node.operands[i])] = true;
      }
    }
    for (const Suspect& suspect : suspects) {
      // It may have been extended or sliced, for the comparison or by what reads it.
      Term core = suspect.kernel;
      if (graph_[core].op == Op::concat && graph_.is_constant(graph_[core].operands[0])) {
        core = graph_[core].operands[1];
      }
      while (graph_[core].op == Op::concat) core = graph_[core].operands[0];
      if (graph_[core].op == Op::extract) core = graph_[core].operands[0];
      if (needed[number_of(core)]) suspects_.push_back(suspect);
    }
  }

  solve::Verdict settle() {
    if (leftovers_.empty()) return solve::Verdict::proved;
    if (differs_on_a_sample()) return solve::Verdict::differs;
    if (!suspects_.empty()) answer_.difference = suspects_.front().difference;

    Steps search(steps_, scaled(kSearchSteps));
    for (std::size_t i = 0; i < std::min(suspects_.size(), kSearchedSuspects); ++i) {
      if (reaches(suspects_[i], Steps(search, search.left() / 2))) {
        answer_.difference = suspects_[i].difference;
        return solve::Verdict::differs;
      }
    }
    const bool differs_locally = !suspects_.empty() && !suspects_.front().cuts.empty();
    answer_.reason =
        differs_locally
            ? "the two differ on these operands, but no input was found that leads there"
        : pairing_ran_out_ || !suspects_.empty()
            ? "the solver's steps ran out"
            : "the two compute an output in ways that share too few values to be compared";
    return settle_leftovers();
  }

  bool differs_on_a_sample() {
    samples_.update();
    for (unsigned i = 0; i < samples_.count(); ++i) {
      const bool differs = std::ranges::any_of(leftovers_, [&](const auto& pair) {
        return samples_(pair.first, i) != samples_(pair.second, i);
      });
      if (differs && shows_difference(samples_.input(i, comparison_->input_bytes))) return true;
    }
    return false;
  }

  bool shows_difference(Bytes input) {
    terms::Evaluator value(graph_, input);
    const bool differs = std::ranges::any_of(
        leftovers_, [&](const auto& pair) { return value(pair.first) != value(pair.second); });
    if (!differs) return false;
    for (std::size_t i = 0; i < std::min(input.size(), prepared_.size()); ++i) {
      input[i] = value(prepared_[i]);
    }
    answer_.input = std::move(input);
    return true;
  }

  bool shows_difference(const Query& query, const Outcome& outcome) {
    return outcome.differs() && shows_difference(input_from(graph_, query, outcome.values, base()));
  }

  // Random bytes around a solved part keep later steps from hiding its difference.
  Bytes base() const { return samples_.input(0, comparison_->input_bytes); }

  bool solves(Term condition, Steps steps) {
    const auto query = whole_query(graph_, condition, kMaxWholeQuery);
    if (!query) return false;
    const std::vector<Value> preferred = variables_from(graph_, *query, base());
    return shows_difference(*query,
                            decide_by_edge_values(*query, Steps(steps, steps.left() / 4))) ||
           shows_difference(*query, decide_by_clauses(*query, steps, preferred));
  }

  // Looks for an input on which a suspect's two terms differ, and an output with them.
  bool reaches(const Suspect& suspect, Steps steps) {
    const Term differ = graph_.bit_not(graph_.equal(suspect.kernel, suspect.reference));
    std::vector<Term> conditions{differ};
    if (!suspect.cuts.empty()) {
      Term all = graph_.constant(1, 1);
      for (std::size_t i = 0; i < suspect.cuts.size(); ++i) {
        all = graph_.bit_and(all, has_value(suspect.cuts[i], suspect.values[i]));
      }
      conditions.push_back(all);
    }
    // No solver can factor, but a product by a known factor is easy.
    if (const std::optional<Term> factor = first_factor(differ)) {
      const unsigned bits = terms::bit_length(graph_[*factor].max);
      for (const unsigned exponent : {0U, bits / 2, bits * 3 / 4, bits - 1}) {
        const Term is_fixed = has_value(*factor, Value{1} << exponent);
        conditions.insert(conditions.end() - 1, graph_.bit_and(differ, is_fixed));
      }
      std::rotate(conditions.begin(), conditions.begin() + 1, conditions.end());
    }
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      if (solves(conditions[i], Steps(steps, steps.left() / (conditions.size() - i)))) return true;
    }
    return false;
  }

  Term has_value(Term term, Value value) {
    return graph_.equal(term, graph_.constant(graph_.width(term), value));
  }

  // An operand of the first product of two variables that a term depends on.
  std::optional<Term> first_factor(Term term) const {
    std::optional<Term> product;
    make_query(graph_, term, Term{}, kMaxWholeQuery, [&](Term reached) {
      const Node& node = graph_[reached];
      if (node.op == Op::multiply && !graph_.is_constant(node.operands[1])) {
        product = std::min(product.value_or(reached), reached);
      }
      return false;
    });
    return product ? std::optional(graph_[*product].operands[1]) : std::nullopt;
  }

  // Outputs that samples could not pair, or whose pairs need facts from further back.
  solve::Verdict settle_leftovers() {
    Steps steps(steps_, scaled(kLeftoverSteps));
    Pairing local(graph_, samples_, cache_, steps, scaled(kLeftoverSteps) / 2);
    local.start_kernel();
    bool all_equal = true;
    for (const auto& [kernel, reference] : leftovers_) {
      if (steps.left() == 0) return solve::Verdict::not_proved;
      if (suspects_.empty() && local.prove(kernel, reference)) continue;
      const auto query = make_query(graph_, kernel, reference, kMaxWholeQuery);
      steps.spend(query ? query->nodes.size() : kMaxWholeQuery);
      const Outcome outcome =
          query ? cache_.decide(*query, Steps(steps, scaled(kLeftoverSteps) / 2)) : Outcome{};
      if (outcome.is_equal()) continue;
      if (query && shows_difference(*query, outcome)) return solve::Verdict::differs;
      all_equal = false;
      if (!answer_.difference) {
        answer_.difference = {graph_[kernel].line, graph_[reference].line};
      }
      if (!outcome.is_known()) break;
    }
    return all_equal ? solve::Verdict::proved : solve::Verdict::not_proved;
  }

  const solve::Comparison* comparison_;
  Graph graph_;
  Samples samples_;
  QueryCache cache_;
  Steps steps_{UINT64_MAX};
  std::vector<Term> prepared_;
  std::vector<std::pair<Term, Term>> leftovers_;  // must be equal, and are not the same term
  std::vector<Suspect> suspects_;
  bool pairing_ran_out_ = false;
  solve::Answer answer_;
};

}  // namespace

solve::Answer compare(const solve::Comparison& comparison) try {
  return Proof(comparison).run();
} catch (const std::bad_alloc&) {
  return {.reason = "it takes more than 4 GiB of memory"};
}

}  // namespace assay::solver
