#include "harness/plan/solved_inputs.h"

#include <algorithm>

#include "harness/compile/digest.h"
#include "harness/contracts/cases/purpose.h"
#include "harness/contracts/cases/size_space.h"
#include "harness/contracts/items.h"
#include "harness/solve/solve.h"

namespace assay {
namespace {

// To be changed with the goals, or with what the symbolic device records.
constexpr const char* kSolvedInputsVersion = "solved inputs 1";

// The worker died or ran out of time, which the check will report, and which is not to be cached.
struct NoRecord : std::exception {};

std::optional<Sizes> sizes_to_solve(const Contract& contract, const SizeSpace& space) {
  // Every element repeats the goals of the first few.
  constexpr std::uint64_t kElements = 4;
  Sizes sizes;
  for (const SizeArgument* size : contract.sizes()) {
    sizes[size->name] = size->kind == SizeKind::batch      ? 1
                        : size->kind == SizeKind::elements ? kElements
                                                           : size->usual;
  }
  return space.fit(sizes);
}

std::string solve_near_input(Session& session, const Job& job, const Item& item,
                             std::uint32_t effort) {
  const Contract& contract = *job.calls().contract;
  SymbolicResult followed = session.execute_symbolically(job, call_of(contract, item));
  if (!followed.is_repeatable) throw NoRecord();
  const solve::GoalSearch search{std::move(followed.run.program), input_of(contract, item), effort};
  // Capabilities whose PTX differs mostly give the same terms.
  return session.cache().find_or_make(digest_of_parts({kSolvedInputsVersion, pack(search)}), [&] {
    const Semaphore::Held core(session.cores());
    return pack(solve::solve_goals(search));
  });
}

std::optional<Bundle::Solved> find_or_solve(Session& session, const JobSpec& spec,
                                            const Contract& contract, const Item& item,
                                            const std::string& key) {
  JobSpec optimised = on_emulator(spec);
  optimised.debug_code.reset();
  // The entry points of one PTX share its budget.
  const auto effort =
      static_cast<std::uint32_t>(std::max<std::size_t>(100 / spec.variant->contracts.size(), 1));
  const auto make = [&] {
    Job job = session.make_job(optimised, contract, {});
    job.load.probe = Probe::terms_near_input;
    return solve_near_input(session, job, item, effort);
  };
  try {
    const auto found = unpack<solve::SolvedInputs>(session.cache().find_or_make(
        digest_of_parts({kSolvedInputsVersion, key, std::to_string(effort),
                         to_string(optimised.capabilities.front())}),
        make));
    Bundle::Solved solved{.goals = found.goals,
                          .unmet = found.goals - found.met - found.impossible};
    for (const Bytes& input : found.inputs) solved.inputs.push_back(to_hex(input));
    return solved;
  } catch (const NoRecord&) {
    return std::nullopt;
  }
}

// As one batch where that is allowed, since the emulator pays for a whole warp anyway.
std::vector<Case> batched(const Contract& contract, const SizeSpace& space,
                          std::vector<Case> cases) {
  if (contract.batch.empty() || cases.empty()) return cases;
  Case all = cases.front();
  all.sizes[contract.batch] *= cases.size();
  if (!space.contains(all.sizes)) return cases;
  for (std::size_t i = 1; i < cases.size(); ++i) {
    for (auto& [name, bytes] : all.inputs)
      std::ranges::copy(cases[i].inputs[name], std::back_inserter(bytes));
  }
  return {all};
}

}  // namespace

Bytes input_of(const Contract& contract, const Item& batch) {
  Bytes input;
  for (const BufferArgument* buffer : contract.inputs())
    std::ranges::copy(batch.inputs.at(buffer->name), std::back_inserter(input));
  return input;
}

Case case_with_input(const Contract& contract, const Sizes& sizes, ByteView input) {
  Case made{.sizes = sizes};
  for (const BufferArgument* buffer : contract.inputs()) {
    const std::uint64_t bytes = buffer_bytes(contract, *buffer, sizes);
    if (bytes > input.size()) throw CannotRun("the solver's input has too few bytes");
    made.inputs[buffer->name].assign(input.begin(), input.begin() + bytes);
    input = input.subspan(bytes);
  }
  return made;
}

SolvedCases solved_cases(Session& session, const JobSpec& spec, const Contract& contract,
                         const std::vector<SizeFilter>& only, const Bundle* bundle) {
  constexpr double kMostInputBytes = 1 << 16;
  if (!contract.reference || contract.searched != nullptr) return {};
  const SizeSpace space(contract, only);
  const std::optional<Sizes> sizes = sizes_to_solve(contract, space);
  if (!sizes || call_footprint(contract, *sizes) > kMostInputBytes) return {};
  const Item item = pool_of(contract, {.sizes = *sizes, .seed = 1});
  const std::string key =
      digest_of_parts({identity_of(*spec.ptx), spec.ptx->host->image, contract.name,
                       describe(contract, *sizes), to_hex(input_of(contract, item))});
  const std::optional<Bundle::Solved> solved =
      bundle != nullptr && bundle->solved_inputs.contains(key)
          ? bundle->solved_inputs.at(key)
          : find_or_solve(session, spec, contract, item, key);
  if (!solved) return {};

  std::vector<Case> cases;
  for (const std::string& input : solved->inputs) {
    cases.push_back(case_with_input(contract, *sizes, from_hex(input)));
    cases.back().purpose =
        describe({Fault::comparison, "inputs solved for ties, carries and counts"});
  }
  return {
      batched(contract, space, std::move(cases)), {solved->goals, solved->unmet}, {{key, *solved}}};
}

}  // namespace assay
