#include "harness/solver/compare.h"

#include <algorithm>
#include <functional>
#include <new>
#include <stdexcept>
#include <unordered_set>
#include <utility>

#include "harness/solver/decide.h"
#include "harness/solver/inputs.h"
#include "harness/solver/pairing.h"
#include "harness/solver/search.h"
#include "harness/terms/evaluate.h"

namespace assay::solver {
namespace {

using solve::Verdict;

// In steps, for an effort of 100.
struct Budget {
  std::uint64_t pairing;
  Pairing::Limits limits;
  std::uint64_t search;     // for an input that reaches a suspect
  std::uint64_t leftovers;  // for outputs as whole queries
};

// Most pairs that are hard are also needless, so a first pass gives them little.
constexpr Budget kFirstPass{10'000'000, {800'000, 1'500'000}, 3'000'000, 400'000};
constexpr Budget kSecondPass{16'000'000, {16'000'000, 8'000'000}, 2'000'000, 4'000'000};
constexpr std::uint64_t kPairingStepsPerWord = 3;

constexpr std::size_t kSearchedSuspects = 6;
constexpr std::size_t kMaxWholeOutput = 1500;

// Of the stored programs, which take about five for each term.
std::size_t words_in(const solve::Comparison& comparison) {
  return comparison.kernel.nodes.size() + comparison.reference.nodes.size();
}

constexpr std::size_t kWordsOfSmallGraphs = 30'000;
constexpr std::size_t kWordsOfLargeGraphs = 6'000'000;

unsigned samples_for(const solve::Comparison& comparison) {
  const std::size_t words = words_in(comparison);
  return words < kWordsOfSmallGraphs ? 512 : words < kWordsOfLargeGraphs ? 32 : 8;
}

// One pass over both programs.
class Proof {
 public:
  Proof(const solve::Comparison& comparison, QueryCache& cache, Steps& steps)
      : comparison_(&comparison),
        samples_(graph_, samples_for(comparison)),
        cache_(&cache),
        steps_(&steps) {}

  // Most faults show on samples, and pairs that rightly fail are the costliest.
  solve::Answer try_samples() {
    load_both(nullptr);
    return finish(leftovers_.empty()      ? Verdict::proved
                  : differs_on_a_sample() ? Verdict::differs
                                          : Verdict::not_proved);
  }

  solve::Answer run(const Budget& budget) {
    Steps steps(*steps_, scaled(budget.pairing + kPairingStepsPerWord * words_in(*comparison_)));
    Pairing pairing(graph_, samples_, *cache_, steps,
                    {scaled(budget.limits.per_pair), scaled(budget.limits.wasted)});
    load_both(&pairing);
    if (differs_on_a_sample()) return finish(Verdict::differs);
    std::erase_if(leftovers_,
                  [&](const auto& pair) { return pairing.prove_output(pair.first, pair.second); });
    if (leftovers_.empty()) return finish(Verdict::proved);

    keep_first_causes(pairing.suspects());
    if (reaches_a_suspect(Steps(*steps_, scaled(budget.search)))) return finish(Verdict::differs);
    const bool is_located = !suspects_.empty() && !suspects_[0].cuts.empty();
    answer_.difference = suspects_.empty() ? solve::Difference{graph_[leftovers_[0].first].line,
                                                               graph_[leftovers_[0].second].line}
                                           : suspects_[0].difference;
    answer_.reason =
        is_located ? "the two differ on these operands, but no input was found that leads there"
        : steps.left() == 0 || (!suspects_.empty() && suspects_[0].is_open)
            ? "the solver's steps ran out"
            : "the two share too few intermediate values to be compared piece by piece";
    needs_more_steps_ = !is_located || std::ranges::any_of(suspects_, &Suspect::is_open);
    const Verdict verdict = settle_leftovers(Steps(*steps_, scaled(budget.leftovers)));
    // Where many pairs used the steps up, more for each would not help.
    if (steps.left() == 0) needs_more_steps_ = false;
    return finish(verdict);
  }

  bool needs_more_steps() const { return needs_more_steps_; }

 private:
  std::uint64_t scaled(std::uint64_t steps) const { return steps / 100 * comparison_->effort; }

  solve::Answer finish(Verdict verdict) {
    answer_.verdict = verdict;
    if (verdict != Verdict::not_proved) answer_.reason.clear();
    if (verdict == Verdict::proved) answer_.difference.reset();
    answer_.terms = graph_.size();
    return answer_;
  }

  void load_both(Pairing* pairing) {
    std::function<Term(Term, std::uint32_t)> replace;
    if (pairing != nullptr) replace = std::bind_front(&Pairing::replace, pairing);
    if (comparison_->prepare) prepared_ = load(*comparison_->prepare, graph_, {}, replace).outputs;
    const terms::Loaded reference = load(comparison_->reference, graph_, prepared_, replace);
    if (pairing != nullptr) pairing->start_kernel();
    const terms::Loaded kernel = load(comparison_->kernel, graph_, prepared_, replace);
    if (kernel.outputs.size() != reference.outputs.size()) {
      throw std::invalid_argument("the two programs have different numbers of outputs");
    }
    leave_outputs(kernel.outputs, reference.outputs);
    for (const Term condition : kernel.forbidden) leave(condition, Term{});
    for (const Term condition : reference.forbidden) leave(condition, Term{});
  }

  void leave(Term kernel, Term reference) {
    if (kernel != reference) leftovers_.emplace_back(kernel, reference);
  }

  // Bytes are joined into the words that either side stored.
  void leave_outputs(const std::vector<Term>& kernel, const std::vector<Term>& reference) {
    const auto goes_on = [&](const std::vector<Term>& bytes, std::size_t i) {
      const Node& last = graph_[bytes[i - 1]];
      const Node& next = graph_[bytes[i]];
      return last.op == Op::extract && next.op == Op::extract &&
             last.operands[0] == next.operands[0] && last.detail + last.width == next.detail;
    };
    for (std::size_t first = 0, end = 1; first < kernel.size(); first = end++) {
      while (end < std::min(kernel.size(), first + 8) &&
             (goes_on(kernel, end) || goes_on(reference, end))) {
        ++end;
      }
      const Term word = graph_.concat(std::span(kernel).subspan(first, end - first));
      leave(word, graph_.concat(std::span(reference).subspan(first, end - first)));
    }
  }

  // A suspect that a later pair made good is no longer part of any output. Of several that stand
  // for one value of the reference, the earlier ones only lack their last correction.
  void keep_first_causes(const std::vector<Suspect>& suspects) {
    std::vector<bool> needed(graph_.size());
    for (const auto& [kernel, reference] : leftovers_) needed[number_of(kernel)] = true;
    for (std::uint32_t number = graph_.size(); number-- > 0;) {
      const Node& node = graph_[Term{number}];
      for (unsigned i = 0; needed[number] && i < operand_count(node.op); ++i) {
        needed[number_of(node.operands[i])] = true;
      }
    }
    std::unordered_set<Term> references;
    for (auto suspect = suspects.rbegin(); suspect != suspects.rend(); ++suspect) {
      if (needed[number_of(core_of(graph_, suspect->kernel))] &&
          references.insert(suspect->reference).second) {
        suspects_.push_back(*suspect);
      }
    }
    std::ranges::reverse(suspects_);
    suspects_.resize(std::min(suspects_.size(), kSearchedSuspects));
  }

  Bytes sample(unsigned index) const { return samples_.input(index, comparison_->input_bytes); }

  bool differs_on_a_sample() {
    if (leftovers_.empty()) return false;
    samples_.update();
    for (unsigned i = 0; i < samples_.count(); ++i) {
      const bool differs = std::ranges::any_of(leftovers_, [&](const auto& pair) {
        return samples_(pair.first, i) != samples_(pair.second, i);
      });
      if (differs && shows_difference(sample(i))) return true;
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

  bool reaches_a_suspect(Steps steps) {
    return std::ranges::any_of(suspects_, [&](const Suspect& suspect) {
      answer_.difference = suspect.difference;
      return search_input(graph_, suspect, sample(0), Steps(steps, steps.left() / 2),
                          [&](Bytes input) { return shows_difference(std::move(input)); });
    });
  }

  // A small output may need a fact from further back than any cut.
  Verdict settle_leftovers(Steps steps) {
    const std::uint64_t share = steps.left() / 2;
    for (const auto& [kernel, reference] : leftovers_) {
      const auto query = make_query(graph_, kernel, reference, kMaxWholeOutput);
      if (!query) return Verdict::not_proved;
      steps.spend(query->nodes.size());
      const Outcome& outcome = cache_->decide(*query, Steps(steps, share));
      if (outcome.is_equal()) continue;
      needs_more_steps_ = needs_more_steps_ || !outcome.is_known();
      const bool is_shown = outcome.differs() &&
                            shows_difference(input_from(graph_, *query, outcome.values, sample(0)));
      return is_shown ? Verdict::differs : Verdict::not_proved;
    }
    return Verdict::proved;
  }

  const solve::Comparison* comparison_;
  Graph graph_;
  Samples samples_;
  QueryCache* cache_;
  Steps* steps_;
  std::vector<Term> prepared_;
  std::vector<std::pair<Term, Term>> leftovers_;  // must be equal, and are not the same term
  std::vector<Suspect> suspects_;
  bool needs_more_steps_ = false;
  solve::Answer answer_;
};

solve::Answer prove_in_passes(const solve::Comparison& comparison, QueryCache& cache,
                              Steps& steps) {
  solve::Answer answer;
  if (words_in(comparison) < kWordsOfLargeGraphs) {
    answer = Proof(comparison, cache, steps).try_samples();
  }
  for (const Budget& budget : {kFirstPass, kSecondPass}) {
    if (answer.verdict != Verdict::not_proved) break;
    Proof proof(comparison, cache, steps);
    answer = proof.run(budget);
    if (!proof.needs_more_steps()) break;
  }
  return answer;
}

}  // namespace

solve::Answer compare(const solve::Comparison& comparison) {
  QueryCache cache;
  Steps steps(UINT64_MAX);
  solve::Answer answer;
  try {
    answer = prove_in_passes(comparison, cache, steps);
  } catch (const terms::TooManyTerms& error) {
    answer.reason = error.what();
  } catch (const std::bad_alloc&) {
    answer.reason = "it takes more than 4 GiB of memory";
  }
  answer.queries = cache.queries();
  answer.distinct_queries = cache.distinct_queries();
  answer.steps = steps.spent();
  return answer;
}

}  // namespace assay::solver
