#include "harness/contracts/cases/budget.h"

#include <algorithm>
#include <cmath>

#include "harness/contracts/items.h"

namespace assay {
namespace {

constexpr double kMiB = 1 << 20;
constexpr double kGiB = 1 << 30;

// Instructions a second.
constexpr double kEmulatorRate = 1.5e9;
constexpr double kGpuRate = 5e12;
constexpr double kGpuThreadRate = 3e8;
constexpr double kReferenceRate = 2e10;

// About how many threads run when only a few blocks of each launch do.
constexpr double kSampledThreads = 256;

}  // namespace

Budget::Budget(const Contract& contract, const CaseRequest& request)
    : contract_(contract),
      request_(request),
      shared_by_threads_(contract.first_size(SizeKind::elements) != nullptr) {}

double Budget::total_seconds() const {
  if (request_.target == Target::emulator_debug_build) return 0.03;
  if (request_.depth == Depth::quick) return 0.1;
  return deep() ? 20 : 1;
}

double Budget::seconds(const Case& test_case) const {
  const Sizes& sizes = test_case.sizes;
  const double cost = contract_.cost(sizes);
  const auto width = double(call_width(contract_, sizes));
  if (on_gpu()) {
    const double distinct =
        contract_.batch.empty() ? width : double(pool_size(contract_, test_case));
    return 1e-3 + call_footprint(contract_, sizes) * 2e-9 + cost * width / kGpuRate +
           (shared_by_threads_ ? 0 : cost / kGpuThreadRate + cost * distinct / kReferenceRate);
  }
  // The emulator pays for whole warps.
  const double threads = shared_by_threads_ ? width : 32 * std::ceil(width / 32);
  const double emulated = test_case.sample_blocks ? std::min(threads, kSampledThreads) : threads;
  return 3e-4 + call_footprint(contract_, sizes) * 1e-8 + cost * emulated / kEmulatorRate;
}

// A tuned kernel may need twice the memory of a plain one.
double Budget::gpu_share(double most) const {
  return request_.gpu_free_bytes == 0 ? most : std::min(most, double(request_.gpu_free_bytes) / 3);
}

double Budget::buffer_limit() const {
  if (on_gpu()) return gpu_share(deep() ? kGiB : 160 * kMiB);
  return deep() ? 256 * kMiB : 24 * kMiB;
}

double Budget::scratch_limit() const {
  if (on_gpu()) return gpu_share(deep() ? 24 * kGiB : 12 * kGiB);
  return deep() ? 512 * kMiB : 96 * kMiB;
}

bool Budget::within_limits(const Case& test_case) const {
  return call_footprint(contract_, test_case.sizes) <= buffer_limit() &&
         call_scratch(contract_, test_case.sizes) <= scratch_limit();
}

bool Budget::possible(const Case& test_case) const {
  const Sizes& sizes = test_case.sizes;
  if (on_gpu()) {
    return call_footprint(contract_, sizes) <= gpu_share(12 * kGiB) &&
           call_scratch(contract_, sizes) <= 1.5 * gpu_share(32 * kGiB);
  }
  // Memory is backed only where a block writes it.
  return call_footprint(contract_, sizes) <= kGiB &&
         call_scratch(contract_, sizes) <= (test_case.sample_blocks ? 9 : 5) * kGiB;
}

std::uint64_t Budget::widest(const Sizes& sizes) const {
  // No pool can spare a search's reference a single hash.
  const double most_hashed = (deep() ? 3e11 : 4e10) / contract_.cost(sizes);
  double width = contract_.batch.empty()
                     ? most_hashed
                     : buffer_limit() / std::max(item_footprint(contract_, sizes), 1.0);
  if (contract_.scratch_bytes)
    width = std::min(width, scratch_limit() / contract_.scratch_bytes(sizes));
  return std::max<std::uint64_t>(std::uint64_t(width), 1);
}

std::uint64_t Budget::pool(const Sizes& sizes) const {
  const double scale = deep() ? 8 : 1;
  const double affordable =
      scale * std::min({1e9 / contract_.cost(sizes),
                        8 * kMiB / std::max(item_footprint(contract_, sizes), 1.0), 8192.0});
  const std::uint64_t items = std::max<std::uint64_t>(std::uint64_t(affordable), 3);
  return items >= item_count(contract_, sizes) ? 0 : items;
}

}  // namespace assay
