#include "harness/bench/workload.h"

#include <algorithm>
#include <bit>

#include "harness/contracts/cases/size_space.h"
#include "harness/contracts/items.h"

namespace assay::bench {
namespace {

constexpr double kEmulatedInstructions = 2e8;
constexpr double kGpuInstructionsPerSecond = 2e13;
constexpr double kLongestCallSeconds = 0.05;
constexpr double kMostBufferBytes = 2.1 * (1 << 30);

std::uint64_t usual_value(const SizeArgument& size) {
  constexpr std::uint64_t kHeaderBytes = 80;
  if (size.kind == SizeKind::length && size.name == "length") return kHeaderBytes;
  return size.default_value.value_or(size.usual);
}

}  // namespace

std::optional<Case> workload(const Contract& contract, const std::vector<SizeFilter>& only,
                             double items) {
  std::vector<SizeFilter> filters = only;
  std::erase_if(filters, [&](const SizeFilter& filter) {
    return contract.find(filter.factors.front()) == nullptr;
  });
  const SizeSpace space(contract, filters);
  Sizes wanted;
  for (const SizeArgument* size : contract.sizes()) wanted[size->name] = usual_value(*size);
  auto left = static_cast<std::uint64_t>(std::max(items, 1.0));
  if (const SizeArgument* elements = contract.first_size(SizeKind::elements)) {
    const std::uint64_t length = space.at_most(*elements, left).value_or(left);
    wanted[elements->name] = length;
    left = std::max<std::uint64_t>(left / std::max<std::uint64_t>(length, 1), 1);
  }
  if (const SizeArgument* width = width_argument(contract)) wanted[width->name] = left;
  const std::optional<Sizes> sizes = space.fit(wanted);
  if (!sizes) return std::nullopt;

  Case timed{.purpose = "a timed batch", .sizes = *sizes, .seed = 1};
  constexpr std::uint64_t kPool = 251;
  if (item_count(contract, *sizes) > kPool) timed.pool = kPool;
  if (contract.searched != nullptr) timed.inputs["target"] = Bytes(32, 0);
  return timed;
}

double items_in(const Contract& contract, const Sizes& sizes) {
  const SizeArgument* elements = contract.first_size(SizeKind::elements);
  return static_cast<double>(call_width(contract, sizes) *
                             (elements != nullptr ? sizes.at(elements->name) : 1));
}

// The largest batch is the one that fills the buffers or takes tens of milliseconds, since below
// that the launch and the last blocks weigh on the figure. Two smaller ones may suit a cache
// better.
std::vector<double> batch_sizes(const Contract& contract, const Sizes& sample,
                                const Runner& runner) {
  const double items = items_in(contract, sample);
  const double cost = call_cost(contract, sample) / items;
  if (runner.backend == Backend::emulator)
    return {std::clamp(kEmulatedInstructions / cost, 128.0, double{1 << 20})};

  const double bytes = call_footprint(contract, sample) / items;
  const double room = std::min(kMostBufferBytes, static_cast<double>(runner.gpu.free_bytes) / 3);
  double largest = 1024;
  while (2 * largest * bytes <= room &&
         largest * cost < kLongestCallSeconds * kGpuInstructionsPerSecond)
    largest *= 2;
  std::vector<double> sizes = {largest / 16, largest / 4, largest};

  // With few blocks to a multiprocessor, it shows when some have one more than others. The number
  // that it runs at once often has a factor of 3.
  constexpr double kFewItemsEach = 1 << 16;
  for (const int unit : {runner.gpu.multiprocessors, 3 * runner.gpu.multiprocessors}) {
    if (unit > largest || largest > kFewItemsEach * runner.gpu.multiprocessors) continue;
    sizes.push_back(
        static_cast<double>(unit * std::bit_floor(static_cast<std::uint64_t>(largest) / unit)));
  }
  std::ranges::sort(sizes);
  return sizes;
}

Timing timing_of(const Contract& contract, const Case& workload) {
  return {.algorithm = contract.name,
          .sizes = describe(contract, workload.sizes),
          .unit = contract.first_size(SizeKind::elements) != nullptr ? "words" : "hashes"};
}

}  // namespace assay::bench
