#include "harness/bench/workload.h"

#include <algorithm>

#include "harness/contracts/cases/size_space.h"
#include "harness/contracts/items.h"

namespace assay::bench {
namespace {

const Argument* elements_argument(const Contract& contract) {
  const auto found =
      std::find_if(contract.arguments.begin(), contract.arguments.end(),
                   [](const Argument& argument) { return argument.kind == SizeKind::elements; });
  return found != contract.arguments.end() ? &*found : nullptr;
}

std::uint64_t usual_value(const Argument& size) {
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
  for (const Argument* size : contract.with_role(Role::size))
    wanted[size->name] = usual_value(*size);
  auto left = static_cast<std::uint64_t>(std::max(items, 1.0));
  if (const Argument* elements = elements_argument(contract)) {
    const std::uint64_t length = space.at_most(*elements, left).value_or(left);
    wanted[elements->name] = length;
    left = std::max<std::uint64_t>(left / std::max<std::uint64_t>(length, 1), 1);
  }
  if (const Argument* width = width_argument(contract)) wanted[width->name] = left;
  const std::optional<Sizes> sizes = space.fit(wanted);
  if (!sizes) return std::nullopt;

  Case timed{.purpose = "a timed batch", .sizes = *sizes, .seed = 1};
  constexpr std::uint64_t kPool = 251;
  if (item_count(contract, *sizes) > kPool) timed.pool = kPool;
  if (contract.comparison == Comparison::winner_set) timed.inputs["target"] = Bytes(32, 0);
  return timed;
}

double items_in(const Contract& contract, const Sizes& sizes) {
  const Argument* elements = elements_argument(contract);
  return static_cast<double>(call_width(contract, sizes) *
                             (elements != nullptr ? sizes.at(elements->name) : 1));
}

Timing timing_of(const Contract& contract, const Case& workload) {
  return {.algorithm = contract.name,
          .sizes = describe(contract, workload.sizes),
          .unit = elements_argument(contract) != nullptr ? "words" : "hashes"};
}

}  // namespace assay::bench
