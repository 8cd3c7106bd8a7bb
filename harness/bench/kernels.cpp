#include "harness/bench/kernels.h"

#include <algorithm>

#include "harness/bench/workload.h"
#include "harness/contracts/items.h"
#include "harness/engine/cells.h"

namespace assay::bench {
namespace {

constexpr double kEmulatedInstructions = 2e8;
constexpr double kLongestCallSeconds = 0.05;
constexpr double kMostBufferBytes = 2.1 * (1 << 30);

// The largest batch is the one that fills the buffers or takes tens of milliseconds, since below
// that the launch and the last blocks weigh on the figure. Two smaller ones may suit a cache
// better.
std::vector<double> batch_sizes(const Subject& subject, const Case& sample,
                                std::uint64_t free_bytes) {
  const Contract& contract = subject.contract;
  const double items = items_in(contract, sample.sizes);
  const double cost = call_cost(contract, sample.sizes) / items;
  if (subject.runner.backend == Backend::emulator)
    return {std::clamp(kEmulatedInstructions / cost, 128.0, double{1 << 20})};

  constexpr double kGpuInstructionsPerSecond = 2e13;
  const double bytes = item_footprint(contract, sample.sizes) *
                       static_cast<double>(item_count(contract, sample.sizes)) / items;
  const double room = std::min(kMostBufferBytes, static_cast<double>(free_bytes) / 3);
  double largest = 1024;
  while (2 * largest * bytes <= room &&
         largest * cost < kLongestCallSeconds * kGpuInstructionsPerSecond)
    largest *= 2;
  return {largest / 16, largest / 4, largest};
}

Job job_for(const Subject& subject, const RunSettings& settings) {
  BuildSource& source = *subject.variant.builds.front();
  const bool on_gpu = subject.runner.backend == Backend::gpu;
  const Build ptx = source.build(subject.capability.code, false);
  Job job{.assignment =
              assignment_for(on_gpu ? source.assemble(ptx, subject.runner.gpu.capability) : ptx,
                             subject.runner, {subject.capability})};
  job.assignment.symbol = "assay_" + subject.contract.name;
  job.contract = &subject.contract;
  job.search = subject.variant.options.search;
  job.accepted = subject.variant.options.accepted;
  job.timeout_seconds = settings.timeout_seconds;
  job.timed_repeats = on_gpu ? 9 : 3;
  return job;
}

}  // namespace

Sweep time_kernel(const Subject& subject, const RunSettings& settings, Executor& executor) {
  const std::vector<SizeFilter>& only = subject.variant.options.only;
  const bool on_gpu = subject.runner.backend == Backend::gpu;
  const std::optional<Case> sample = workload(subject.contract, only, 1 << 16);
  if (!sample) return {.trouble = {.cannot_run = "--only leaves no batch to time"}};

  Sweep sweep;
  Job job = job_for(subject, settings);
  for (const double items : batch_sizes(subject, *sample, subject.runner.gpu.free_bytes)) {
    Case batch = workload(subject.contract, only, items).value_or(*sample);
    // A GPU given this flag runs every block, and nothing is compared. No reference could try as
    // many nonces as a timed search does.
    batch.sample_blocks =
        on_gpu && (!subject.is_compared || subject.contract.comparison == Comparison::winner_set);
    if (!job.cases.empty() && job.cases[0] == batch) continue;
    job.cases = {batch};
    JobResult result = executor.execute(job);
    if (has_error(result.findings) || !result.cannot_run.empty()) {
      sweep.trouble = std::move(result);
      break;
    }
    Timing& timing = sweep.timings.emplace_back(timing_of(subject.contract, batch));
    timing.variant = subject.variant.name;
    timing.backend = name_of(subject.runner.backend);
    timing.device = subject.runner.gpu.name;
    summarize(timing, items_in(subject.contract, batch.sizes), result.seconds);
  }
  return sweep;
}

}  // namespace assay::bench
