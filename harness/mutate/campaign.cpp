#include "harness/mutate/campaign.h"

#include <algorithm>
#include <atomic>

#include "harness/mutate/baseline.h"
#include "harness/mutate/survivors.h"
#include "harness/ptx/mutation.h"

namespace assay::mutate {
namespace {

// In percent of a proof's usual budget, since there may be many.
constexpr std::uint32_t kEffortForSurvivors = 25;

struct Planted {
  std::size_t module = 0;
  ptx::Mutation mutation;

  Place place() const { return {module, mutation.instruction}; }
};

struct MutantResult {
  std::optional<Kind> killer;
  std::string cannot_run;
  SurvivorProof proof;
};

// The sample keeps the order of the text, and a larger one holds each smaller one.
std::vector<Planted> sample_of(std::vector<Planted> all, std::size_t count, std::uint64_t seed) {
  std::map<std::uint64_t, std::size_t> by_lot;
  for (std::size_t index = 0; index < all.size(); ++index) by_lot[derive_seed(seed, index)] = index;
  std::set<std::size_t> drawn;
  for (const auto& [lot, index] : by_lot) {
    if (drawn.size() < count) drawn.insert(index);
  }
  std::vector<Planted> sample;
  sample.reserve(drawn.size());
  for (const std::size_t index : drawn) sample.push_back(std::move(all[index]));
  return sample;
}

class Campaign {
 public:
  Campaign(const MutateSettings& settings, Session& session, const Variant& variant,
           const std::vector<Job>& jobs)
      : settings_(settings),
        session_(session),
        variant_(variant),
        code_(jobs.front().load),
        baselines_(jobs.size()) {
    parallel_for(jobs.size(), settings.jobs, [&](std::size_t index) {
      baselines_[index].emplace(session, jobs[index], code_);
    });
  }

  void run(const std::function<void(std::size_t, std::size_t)>& tried, MutationScore& score) {
    std::vector<Planted> reached, unreached;
    for (std::size_t module = 0; module < code_.modules.size(); ++module) {
      for (ptx::Mutation& mutation :
           ptx::list_mutations(code_.modules[module], score.capability.lockstep())) {
        if (!settings_.kinds.empty() && !settings_.kinds.contains(mutation.kind)) continue;
        Planted planted{module, std::move(mutation)};
        (is_reached(planted.place()) ? reached : unreached).push_back(std::move(planted));
      }
    }
    score.possible = reached.size();
    score.unreached = lines_of(unreached);

    const std::vector<Planted> sample = sample_of(
        std::move(reached), settings_.most_mutants.value_or(score.possible), settings_.seed);
    std::vector<MutantResult> outcomes(sample.size());
    std::atomic<std::size_t> done = 0;
    parallel_for(sample.size(), settings_.jobs, [&](std::size_t index) {
      outcomes[index] = run_mutant(sample[index]);
      tried(++done, sample.size());
    });
    for (std::size_t index = 0; index < sample.size(); ++index) {
      const MutantResult& outcome = outcomes[index];
      if (outcome.killer) {
        ++score.killed_by[*outcome.killer];
      } else {
        (outcome.cannot_run.empty() ? score.survivors : score.not_run)
            .push_back(mutant_of(sample[index], outcome));
      }
    }
  }

 private:
  bool is_reached(Place place) const {
    return std::ranges::any_of(baselines_,
                               [&](const auto& baseline) { return baseline->reaches(place); });
  }

  std::vector<ptx::SourceLine> chain_of(Place place) const {
    const ptx::Module& module = code_.modules[place.module];
    const ptx::Instruction& instruction = module.instructions[place.instruction];
    std::vector<ptx::SourceLine> lines = diagnose::user_lines(module, instruction);
    if (lines.empty()) lines.push_back(ptx::user_line(module, instruction));
    return lines;
  }

  MutantResult run_mutant(const Planted& planted) {
    const std::string text = ptx::mutated_text(code_.modules[planted.module], planted.mutation);
    MutantResult outcome;
    for (const std::optional<Baseline>& baseline : baselines_) {
      if (!baseline->reaches(planted.place())) continue;
      const JobResult result = session_.execute(baseline->job_for(planted.place(), text));
      const auto error = std::ranges::find_if(
          result.findings, [&](const Finding& finding) { return baseline->kills(finding); });
      if (error == result.findings.end()) {
        if (!result.cannot_run.empty()) outcome.cannot_run = result.cannot_run;
      } else {
        // PTX that is refused was not caught by any case.
        return error->kind == Kind::build ? MutantResult{.cannot_run = error->message}
                                          : MutantResult{error->kind};
      }
    }
    if (outcome.cannot_run.empty() && !settings_.skips_proofs)
      outcome.proof = prove_survivor(prover_, variant_, baselines_, planted.place(), text);
    return outcome;
  }

  Mutant mutant_of(const Planted& planted, const MutantResult& outcome) const {
    const ptx::Module& module = code_.modules[planted.module];
    std::string after = planted.mutation.replacement;
    if (after.ends_with(';')) after.pop_back();
    return {std::string(planted.mutation.kind),
            chain_of(planted.place()),
            ptx::display_text(module, module.instructions[planted.mutation.instruction]),
            after,
            outcome.cannot_run,
            outcome.proof};
  }

  // A helper is inlined in many places, so code is put down to its outermost line that never ran.
  std::vector<UnreachedLine> lines_of(const std::vector<Planted>& unreached) const {
    LinesByFile ran;
    for (std::size_t module = 0; module < code_.modules.size(); ++module) {
      for (Place place{module}; place.instruction < code_.modules[module].instructions.size();
           ++place.instruction) {
        if (!is_reached(place)) continue;
        for (const auto& [file, line, in_library] : chain_of(place)) ran[file].insert(line);
      }
    }
    std::map<std::pair<std::string, int>, std::uint64_t> counts;
    for (const Planted& planted : unreached) {
      const std::vector<ptx::SourceLine> chain = chain_of(planted.place());
      ptx::SourceLine chosen = chain.front();
      for (const ptx::SourceLine& source : chain) {
        if (!ran[source.file].contains(source.line)) chosen = source;
      }
      ++counts[{chosen.file, chosen.line}];
    }
    std::vector<UnreachedLine> lines;
    lines.reserve(counts.size());
    for (const auto& [source, count] : counts)
      lines.push_back({{source.first, source.second}, count});
    return lines;
  }

  const MutateSettings& settings_;
  Session& session_;
  const Variant& variant_;
  prove::Prover prover_{session_, kEffortForSurvivors};
  const diagnose::DeviceCode code_;
  std::vector<std::optional<Baseline>> baselines_;
};

}  // namespace

void run_campaign(const MutateSettings& settings, Session& session, const Variant& variant,
                  const std::vector<Job>& jobs,
                  const std::function<void(std::size_t, std::size_t)>& tried,
                  MutationScore& score) {
  Campaign(settings, session, variant, jobs).run(tried, score);
}

}  // namespace assay::mutate
