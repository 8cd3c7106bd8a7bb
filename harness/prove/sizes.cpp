#include "harness/prove/sizes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/contracts/cases/size_space.h"
#include "harness/contracts/items.h"

namespace assay::prove {
namespace {

using Numbers = std::vector<std::uint64_t>;

constexpr std::size_t kMostAskedSizes = 300;
// In instructions of a plain kernel. A size that nobody asked for must not make the proof long.
constexpr double kMostFurtherCost = 1.5e5;

// All that the filters allow, or none if they are too many.
Numbers all_values(const SizeSpace& space, const SizeArgument& size) {
  Numbers values;
  for (auto value = space.at_least(size, 0); value; value = space.at_least(size, *value + 1)) {
    if (values.size() == kMostAskedSizes || *value == kUnbounded) return {};
    values.push_back(*value);
  }
  return values;
}

Numbers edges_of(const SizeArgument& size, double item_cost) {
  const std::uint64_t block = size.block, padded = block - block / 8;
  switch (size.kind) {
    case SizeKind::batch:
      // Past a block or a warp of threads if items are cheap, and otherwise at each alignment.
      return {item_cost <= 100 ? 257U : item_cost <= 500 ? 33U : item_cost <= 1e4 ? 4U : 2U};
    case SizeKind::length:
      return {block, block + 1, block - 1, padded, padded - 1, 1, 0, 2 * block + 1};
    case SizeKind::elements:
      return {1024, 1025, 256, 257, 32, 33, 1};
    default:
      return {size.domain.min};
  }
}

std::string describe_values(const SizeArgument& size, const std::set<std::uint64_t>& values) {
  std::string text;
  for (const std::uint64_t value : values) {
    const bool is_in_run =
        size.value_names.empty() && values.contains(value - 1) && values.contains(value + 1);
    if (is_in_run && !text.ends_with("..")) text += "..";
    if (!is_in_run)
      text += (text.empty() || text.ends_with("..") ? "" : ",") + format_size(size, value);
  }
  return text;
}

bool differ_only_in(const std::string& name, Sizes one, const Sizes& other) {
  one[name] = other.at(name);
  return one == other;
}

}  // namespace

std::vector<std::string> describe_all(const Contract& contract, std::vector<Sizes> all) {
  std::vector<std::string> lines;
  while (!all.empty()) {
    const Sizes first = all.front();
    const SizeArgument* varying = nullptr;
    std::set<std::uint64_t> most;
    for (const SizeArgument* size : contract.sizes()) {
      std::set<std::uint64_t> values;
      for (const Sizes& sizes : all) {
        if (differ_only_in(size->name, sizes, first)) values.insert(sizes.at(size->name));
      }
      if (values.size() <= most.size()) continue;
      varying = size;
      most = values;
    }
    if (varying == nullptr) return {"its only size"};
    std::string& line = lines.emplace_back();
    for (const SizeArgument* size : contract.sizes()) {
      line += fmt::format(
          "{}{}={}", line.empty() ? "" : " ", size->name,
          describe_values(*size, size == varying ? most : std::set{first.at(size->name)}));
    }
    std::erase_if(all,
                  [&](const Sizes& sizes) { return differ_only_in(varying->name, sizes, first); });
  }
  return lines;
}

std::vector<Sizes> sizes_to_prove(const Contract& contract, const std::vector<SizeFilter>& only,
                                  const std::vector<SizeFilter>& asked) {
  const SizeSpace space(contract, only);
  Sizes wanted;
  for (const SizeArgument* size : contract.sizes())
    wanted[size->name] = size->kind == SizeKind::batch ? 1 : size->usual;
  const std::optional<Sizes> usual = space.fit(wanted);
  if (!usual) return {};

  std::vector<Sizes> chosen = {*usual};
  const auto add = [&](const Sizes& sizes) {
    if (space.contains(sizes) && std::ranges::count(chosen, sizes) == 0) chosen.push_back(sizes);
  };
  std::vector<const SizeArgument*> others;
  for (const SizeArgument* size : contract.sizes()) {
    const bool is_asked = std::ranges::any_of(asked, [&](const SizeFilter& filter) {
      return std::ranges::count(filter.factors, size->name) != 0;
    });
    const Numbers values = is_asked ? all_values(space, *size) : Numbers();
    if (values.empty()) others.push_back(size);
    const bool is_crossed = chosen.size() * values.size() <= kMostAskedSizes;
    for (Sizes sizes : is_crossed ? chosen : std::vector{*usual}) {
      for (const std::uint64_t value : values) {
        sizes[size->name] = value;
        add(sizes);
      }
    }
  }
  for (const SizeArgument* size : others) {
    for (const std::uint64_t value : edges_of(*size, contract.cost(*usual))) {
      Sizes sizes = *usual;
      sizes[size->name] = value;
      const std::optional<Sizes> fitted = space.fit(sizes, size->name);
      if (fitted && call_cost(contract, *fitted) <= kMostFurtherCost) add(*fitted);
    }
  }
  return chosen;
}

}  // namespace assay::prove
