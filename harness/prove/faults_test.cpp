// No fault may be proved, even without the check and the samples that come first in a real proof.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "harness/base/text.h"
#include "harness/contracts/items.h"
#include "harness/plan/case_source.h"
#include "harness/plan/plan.h"
#include "harness/prove/trusted_side.h"
#include "harness/ptx/mutation.h"
#include "harness/solve/solve.h"

namespace assay::prove {
namespace {

// ASSAY_TEST_PROOFS=N multiplies the samples.
std::size_t sample_size(std::size_t usual) {
  const char* factor = std::getenv("ASSAY_TEST_PROOFS");
  return usual * (factor == nullptr ? 1 : parse_unsigned(factor).value());
}

template <class T>
std::vector<T> seeded_sample(std::vector<T> all, std::size_t count) {
  Random random(1);
  for (std::size_t i = 0; i < all.size(); ++i) std::swap(all[i], all[random.below(i + 1)]);
  all.resize(std::min(all.size(), count));
  return all;
}

CheckSettings settings_for(const std::string& file) {
  CheckSettings settings{.paths = {file}, .depth = Depth::quick};
  settings.backend = Backend::emulator;
  return settings;
}

// A file's first entry point, at capability 90.
class KernelUnderTest {
 public:
  explicit KernelUnderTest(const std::string& file)
      : settings_(settings_for(file)),
        session_(settings_),
        variants_(choose_variants(settings_, session_, unused_)),
        build_(variants_[0].builds[0]->build({90}, false)) {
    const Variant& variant = variants_[0];
    const JobSpec spec{
        &variant, variant.builds[0].get(), &build_, session_.runners().data(), {{90, 90}}};
    job = session_.make_job(
        spec, contract(),
        CaseSource(settings_, session_, variants_).cases_for(spec, contract(), {}));
    job.calls().stops_at_failure = true;
  }

  const Contract& contract() const { return *variants_[0].contracts[0]; }

  std::optional<Case> failing_case() {
    const JobResult result = session_.execute(job);
    return result.first_failure ? std::optional(job.calls().cases[*result.first_failure])
                                : std::nullopt;
  }

  bool is_proved(const Sizes& sizes) {
    const Call call = make_call(contract(), {.sizes = sizes});
    Job symbolic = job;
    symbolic.load.probe = Probe::terms;
    const symbolic::Run run = session_.execute_symbolically(symbolic, call).run;
    if (run.stop) return false;
    const TrustedSide trusted = run_trusted_side(session_, variants_[0], contract(), call);
    EXPECT_EQ(trusted.cannot_run, "");
    solve::Comparison comparison{.kernel = run.program, .reference = trusted.reference.program};
    for (const CallArgument& argument : call.arguments)
      comparison.input_bytes += argument.data.size();
    return solve::compare(comparison).verdict == solve::Verdict::proved;
  }

  Job job;

 private:
  const CheckSettings settings_;
  Session session_;
  Report unused_;
  const std::vector<Variant> variants_;
  const Build build_;
};

void expect_no_killed_mutant_proved(const std::string& file, const Sizes& sizes) {
  KernelUnderTest kernel(ASSAY_SOURCE_DIR "/kernels/" + file);
  kernel.job.calls().cases = {{.sizes = sizes}, {.sizes = sizes, .fill = Fill::extremes}};
  ASSERT_TRUE(kernel.is_proved(sizes));
  const ptx::Module module = ptx::parse(kernel.job.load.modules.at(0));
  int killed = 0;
  for (const ptx::Mutation& mutation :
       seeded_sample(ptx::list_mutations(module, false), sample_size(20))) {
    kernel.job.load.modules[0] = ptx::mutated_text(module, mutation);
    if (!kernel.failing_case()) continue;
    ++killed;
    EXPECT_FALSE(kernel.is_proved(sizes))
        << ptx::display_text(module, module.instructions[mutation.instruction]) << " -> "
        << mutation.replacement;
  }
  EXPECT_GE(killed, 10);
}

TEST(KilledMutants, OfAHashAreNotProved) {
  expect_no_killed_mutant_proved("blake2s/tuned.cu", {{"count", 1}, {"length", 80}});
}

TEST(KilledMutants, OfAScanAreNotProved) {
  expect_no_killed_mutant_proved("scan/warp.cu", {{"batch", 2}, {"length", 300}});
}

TEST(PlantedFaults, AreNotProvedAtTheSizesThatShowThem) {
  std::vector<std::string> files;
  for (const auto& entry :
       std::filesystem::directory_iterator(ASSAY_SOURCE_DIR "/kernels/faults")) {
    if (entry.path().extension() == ".cu") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  int tried = 0;
  for (const std::string& file : seeded_sample(files, sample_size(6))) {
    KernelUnderTest kernel(file);
    const std::optional<Case> failing = kernel.failing_case();
    if (!failing || failing->sample_blocks || kernel.contract().searched != nullptr) continue;
    // A proof is about a first call.
    kernel.job.calls().cases = {*failing};
    if (!kernel.failing_case()) continue;
    ++tried;
    EXPECT_FALSE(kernel.is_proved(failing->sizes)) << file;
  }
  EXPECT_GE(tried, 3);
}

}  // namespace
}  // namespace assay::prove
