#include "harness/prove/prover.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "harness/base/files.h"
#include "harness/compile/digest.h"
#include "harness/contracts/items.h"
#include "harness/plan/repeat.h"
#include "harness/plan/solved_inputs.h"
#include "harness/terms/evaluate.h"

namespace assay::prove {
namespace {

constexpr double kMostBytes = 1 << 24;

// Thrown to leave an attempt.
struct NotProved {
  Finding obstacle;
};

Finding obstacle_at(const symbolic::Place& place, const std::string& reason) {
  return {.kind = Kind::not_proved,
          .severity = Severity::warning,
          .message = reason,
          .file = place.file,
          .line = place.line,
          .topic = reason};
}

symbolic::Place place_in(const symbolic::Run& run, std::uint32_t index) {
  return index < run.places.size() ? run.places[index] : symbolic::Place{};
}

void require_ended(const symbolic::Run& run, const std::string& whose) {
  if (run.stop)
    throw NotProved{obstacle_at(place_in(run, run.stop->place), whose + run.stop->reason)};
}

// What the input runs into, if anything.
const symbolic::Obstacle* obstacle_for(const symbolic::Run& run, const Bytes& input) {
  if (run.forbidden.empty()) return nullptr;
  terms::Graph graph;
  const terms::Loaded loaded = terms::load(run.program, graph);
  terms::Evaluator value_of(graph, input);
  for (std::size_t i = 0; i < loaded.forbidden.size(); ++i) {
    if (value_of(loaded.forbidden[i]) != 0) return &run.forbidden.at(i);
  }
  return nullptr;
}

void require_no_obstacle(const symbolic::Run& run, const Bytes& input, const std::string& whose) {
  if (const symbolic::Obstacle* met = obstacle_for(run, input))
    throw NotProved{
        obstacle_at(place_in(run, met->place), whose + "for some inputs, " + met->reason)};
}

void require_outputs(const symbolic::Run& run, const Bytes& input, const Bytes& outputs,
                     const char* whose) {
  if (terms::evaluate(run.program, input) == outputs) return;
  Finding obstacle =
      obstacle_at({}, fmt::format("the terms of {} do not give what it computes", whose));
  obstacle.advice =
      "It may use undefined values or behaviour, or keep state from one call to the next. If not, "
      "this is a fault of assay's.";
  throw NotProved{obstacle};
}

}  // namespace

class Prover::Question {
 public:
  Question(Prover& prover, const Variant& variant, const Job& job, const Sizes& sizes)
      : prover_(prover),
        variant_(variant),
        job_(job),
        contract_(*job.calls().contract),
        sizes_(sizes) {
    attempt_.capabilities = job.load.capabilities;
  }

  Attempt answer() {
    try {
      run_both_sides();
      if (samples_pass()) ask_solver();
    } catch (const NotProved& stopped) {
      attempt_.obstacle = stopped.obstacle;
    }
    return std::move(attempt_);
  }

 private:
  static constexpr const char* kInReference = "in the reference, ";
  static constexpr const char* kInPrepare = "in the prepare function, ";

  [[noreturn]] static void give_up(const std::string& reason) {
    throw NotProved{obstacle_at({}, reason)};
  }

  void speak_only_for(const std::vector<Capability>& covered) {
    std::erase_if(attempt_.capabilities,
                  [&](Capability one) { return std::ranges::count(covered, one) == 0; });
  }

  void run_both_sides() {
    if (contract_.searched != nullptr) give_up("a search lists its results in any order");
    if (!contract_.reference) give_up("only vectors judge this algorithm");
    if (call_footprint(contract_, sizes_) > kMostBytes)
      give_up("the buffers have more than 16 MiB");
    const Call call = make_call(contract_, {.sizes = sizes_});
    Job job = job_;
    job.load.probe = Probe::terms;
    SymbolicResult result = prover_.session_.execute_symbolically(job, call);
    speak_only_for(result.capabilities);
    kernel_ = std::move(result.run);
    require_ended(kernel_, "");
    trusted_ = &prover_.trusted_side(variant_, contract_, call, sizes_);
    if (!trusted_->cannot_run.empty()) give_up(trusted_->cannot_run);
    require_ended(trusted_->reference, kInReference);
    if (trusted_->prepare) require_ended(*trusted_->prepare, kInPrepare);
  }

  // As ordinary cases, with every checker.
  bool passes(std::vector<Case> cases) {
    Job job = job_;
    job.calls().cases = cases;
    job.calls().stops_at_failure = true;
    JobResult result = prover_.session_.execute(job);
    speak_only_for(result.capabilities);
    if (!has_error(result.findings)) {
      if (!result.cannot_run.empty()) give_up(result.cannot_run);
      return true;
    }
    attempt_.result = Attempt::Result::fails;
    attempt_.cases = std::move(cases);
    attempt_.failure = std::move(result);
    return false;
  }

  void require_no_obstacles(const Bytes& input) const {
    require_no_obstacle(kernel_, input, "");
    require_no_obstacle(trusted_->reference, input, kInReference);
  }

  // Once the emulator has agreed with the native reference, both graphs must agree with those.
  bool samples_pass() {
    std::vector<Case> samples;
    for (const Fill fill : {Fill::random, Fill::extremes, Fill::ones}) {
      samples.push_back({.purpose = "random: a sample for a proof",
                         .sizes = sizes_,
                         .seed = derive_seed(job_.seed, samples.size()),
                         .fill = fill});
    }
    if (!passes(samples)) return false;
    for (Case& sample : samples) {
      const Item item = pool_of(contract_, sample);
      const Bytes input = input_of(contract_, item);
      Bytes outputs;
      for (const Bytes& output : compute(contract_, item).outputs)
        outputs.insert(outputs.end(), output.begin(), output.end());
      require_no_obstacles(input);
      require_outputs(kernel_, input, outputs, "the kernel");
      require_outputs(trusted_->reference, input, outputs, "the reference");
      if (!trusted_->prepare) continue;
      sample.expected.emplace();  // as a vector's, its bytes are then left as they are
      require_outputs(*trusted_->prepare, input_of(contract_, pool_of(contract_, sample)), input,
                      "the prepare function");
    }
    return true;
  }

  void ask_solver() {
    solve::Comparison comparison{.kernel = kernel_.program,
                                 .reference = trusted_->reference.program,
                                 .effort = prover_.effort_};
    if (trusted_->prepare) comparison.prepare = trusted_->prepare->program;
    for (const BufferArgument* input : contract_.inputs())
      comparison.input_bytes += buffer_bytes(contract_, *input, sizes_);
    const solve::Answer& answer = prover_.answer_to(comparison);
    if (answer.verdict == solve::Verdict::proved) {
      attempt_.result = Attempt::Result::proved;
      return;
    }
    if (answer.verdict == solve::Verdict::not_proved)
      throw NotProved{explain(answer, answer.reason)};
    Case counterexample = case_with_input(contract_, sizes_, answer.input);
    counterexample.purpose = "counterexample: the solver's input";
    if (!passes({counterexample})) return add_difference(answer);
    require_no_obstacles(answer.input);
    throw NotProved{explain(answer, "the terms differ for an input on which the kernel passes")};
  }

  std::vector<std::string> describe_difference(const solve::Difference& difference) const {
    std::vector<std::string> lines;
    const symbolic::Place theirs = place_in(trusted_->reference, difference.reference_line);
    if (theirs.line != 0) {
      lines.push_back(fmt::format("On samples, the value here is that of {}:{}",
                                  short_path(theirs.file), theirs.line));
    }
    if (!difference.operands.empty()) {
      lines.push_back(fmt::format("For the operands {}, the kernel has {} and the reference {}",
                                  fmt::join(difference.operands, ", "), difference.kernel_value,
                                  difference.reference_value));
    }
    return lines;
  }

  Finding explain(const solve::Answer& answer, const std::string& reason) const {
    if (!answer.difference) return obstacle_at({}, reason);
    Finding obstacle = obstacle_at(place_in(kernel_, answer.difference->kernel_line), reason);
    obstacle.details = describe_difference(*answer.difference);
    if (!answer.difference->operands.empty()) {
      obstacle.advice =
          "The kernel is wrong if some input gives such operands. assay check --for may find one "
          "on a GPU.";
    }
    return obstacle;
  }

  void add_difference(const solve::Answer& answer) {
    if (!answer.difference) return;
    const symbolic::Place place = place_in(kernel_, answer.difference->kernel_line);
    for (Finding& finding : attempt_.failure.findings) {
      if (finding.kind != Kind::mismatch || place.line == 0) continue;
      finding.details.push_back(
          fmt::format("The proof first fails at {}:{}", short_path(place.file), place.line));
      finding.details = finding.details + describe_difference(*answer.difference);
    }
  }

  Prover& prover_;
  const Variant& variant_;
  const Job& job_;
  const Contract& contract_;
  const Sizes& sizes_;
  symbolic::Run kernel_;
  const TrustedSide* trusted_ = nullptr;
  Attempt attempt_;
};

Attempt Prover::attempt(const Variant& variant, const Job& job, const Sizes& sizes) {
  if (const std::lock_guard lock(mutex_); !has_solver_) {
    solve::require_solver();
    has_solver_ = true;
  }
  return Question(*this, variant, job, sizes).answer();
}

const TrustedSide& Prover::trusted_side(const Variant& variant, const Contract& contract,
                                        const Call& call, const Sizes& sizes) {
  std::unique_lock table(mutex_);
  Shared<TrustedSide>& shared = trusted_[{&contract, sizes}];
  table.unlock();
  const std::lock_guard lock(shared.mutex);
  if (!shared.value) shared.value = run_trusted_side(session_, variant, contract, call);
  return *shared.value;
}

const solve::Answer& Prover::answer_to(const solve::Comparison& comparison) {
  const std::string packed = pack(comparison), digest = digest_of(packed);
  std::unique_lock table(mutex_);
  Shared<solve::Answer>& shared = answers_[digest];
  table.unlock();
  const std::lock_guard lock(shared.mutex);
  if (shared.value) return *shared.value;
  if (const char* folder = std::getenv("ASSAY_KEEP_COMPARISONS"))
    write_file(std::filesystem::path(folder) / digest.substr(0, 12), packed);
  const Semaphore::Held core(session_.cores());
  return shared.value.emplace(solve::compare(comparison));
}

}  // namespace assay::prove
