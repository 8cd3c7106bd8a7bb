#include "harness/mutate/survivors.h"

#include <algorithm>

#include "harness/plan/case_source.h"
#include "harness/prove/sizes.h"

namespace assay::mutate {
namespace {

using Result = SurvivorProof::Result;

// Returns false once it has an input.
bool add_attempt(prove::Prover& prover, const Variant& variant, const Job& job, const Sizes& sizes,
                 SurvivorProof& proof) {
  const Contract& contract = *job.calls().contract;
  const prove::Attempt attempt = prover.attempt(variant, job, sizes);
  const std::string described = describe(contract, sizes);
  if (attempt.result == prove::Attempt::Result::fails) {
    const Item item =
        pool_of(contract, attempt.cases.at(attempt.failure.first_failure.value_or(0)));
    proof = {Result::differs, contract.name, {described}, {item.inputs.begin(), item.inputs.end()}};
    return false;
  }
  if (attempt.result == prove::Attempt::Result::not_proved) proof.reason = attempt.obstacle.message;
  if (std::ranges::count(proof.sizes, described) == 0) proof.sizes.push_back(described);
  return true;
}

}  // namespace

SurvivorProof prove_survivor(prove::Prover& prover, const Variant& variant,
                             const std::vector<std::optional<Baseline>>& baselines, Place place,
                             const std::string& mutated_module) {
  SurvivorProof proof;
  try {
    for (const std::optional<Baseline>& baseline : baselines) {
      if (!baseline->reaches(place)) continue;
      const std::optional<Sizes> reaching = baseline->sizes_reaching(place);
      if (!reaching) return {.reason = "only special data or very large batches reach it"};
      const Job job = baseline->job_for(place, mutated_module);
      const Contract& contract = *job.calls().contract;
      std::vector<Sizes> all = prove::sizes_to_prove(contract, filters_for(variant, contract), {});
      all.resize(std::min<std::size_t>(all.size(), 1));
      if (std::ranges::count(all, *reaching) == 0) all.push_back(*reaching);
      for (const Sizes& sizes : all) {
        if (!add_attempt(prover, variant, job, sizes, proof)) return proof;
        if (!proof.reason.empty()) return {.reason = proof.reason};
      }
    }
  } catch (const CannotRun& error) {
    return {.reason = error.what()};
  }
  proof.result = Result::proved;
  return proof;
}

}  // namespace assay::mutate
