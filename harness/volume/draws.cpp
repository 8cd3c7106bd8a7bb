#include "harness/volume/draws.h"

#include <algorithm>
#include <set>

#include "harness/contracts/cases/budget.h"
#include "harness/contracts/cases/size_space.h"
#include "harness/contracts/items.h"

namespace assay::volume {
namespace {

// Each shard has its own stretch of the numbers, which start at a place that the seed chooses.
Draw draw_for(const Contract& contract, Sizes sizes, std::uint64_t seed, Shard shard) {
  const std::uint64_t bytes = input_bytes_of_item(contract, sizes);
  const std::uint64_t all = bytes < 8 ? std::uint64_t{1} << 8 * bytes : kUnbounded;
  const auto start_of = [&](std::uint64_t index) {
    return all / shard.count * index + std::min(index, all % shard.count);
  };
  return {.sizes = std::move(sizes),
          .next = seed + start_of(shard.index - 1),
          .left = start_of(shard.index) - start_of(shard.index - 1)};
}

// Searches from different first nonces must not share their headers.
std::uint64_t seed_for(const Contract& contract, const Sizes& sizes, std::uint64_t seed) {
  for (const char letter : describe_item(contract, sizes)) seed = derive_seed(seed, letter);
  return seed;
}

}  // namespace

std::uint64_t Draw::advance(std::uint64_t items) {
  items = std::min(items, left);
  next += items;
  left -= items;
  return items;
}

std::vector<Draw> plan_draws(const Contract& contract, const CaseRequest& request, Shard shard) {
  // Larger items would make few inputs of much time.
  constexpr double kMostCost = 1e7, kMostBytes = 1 << 16;
  Sizes usual;
  for (const SizeArgument* size : contract.sizes()) usual[size->name] = size->usual;
  std::vector<Sizes> wanted;
  if (const auto fitted = SizeSpace(contract, request.only).fit(usual)) wanted.push_back(*fitted);
  const std::size_t first_other = wanted.size();
  for (const Case& other : generate_cases(contract, request)) {
    if (contract.cost(other.sizes) <= kMostCost &&
        bytes_of_input(contract, other.sizes) <= kMostBytes)
      wanted.push_back(other.sizes);
  }
  // A short run should not see small sizes alone.
  Random random(derive_seed(request.seed, shard.index));
  for (std::size_t i = first_other; i < wanted.size(); ++i)
    std::swap(wanted[i], wanted[i + random.below(wanted.size() - i)]);

  std::vector<Draw> draws;
  std::set<std::string> seen;
  for (const Sizes& sizes : wanted) {
    if (input_bytes_of_item(contract, sizes) != 0 &&
        seen.insert(describe_item(contract, sizes)).second)
      draws.push_back(draw_for(contract, sizes, seed_for(contract, sizes, request.seed), shard));
  }
  return draws;
}

Draw* next_draw(std::vector<Draw>& draws) {
  constexpr double kUsualShare = 3;  // to one for all the others
  Draw* other = nullptr;
  double others_seconds = 0;
  for (std::size_t i = 1; i < draws.size(); ++i) {
    others_seconds += draws[i].seconds;
    if (draws[i].left != 0 && (other == nullptr || draws[i].seconds < other->seconds))
      other = &draws[i];
  }
  if (draws.empty() || draws.front().left == 0) return other;
  return other != nullptr && draws.front().seconds > kUsualShare * others_seconds ? other
                                                                                  : &draws.front();
}

double bytes_of_input(const Contract& contract, const Sizes& sizes) {
  return contract.searched != nullptr ? sizeof(std::uint32_t) : item_footprint(contract, sizes);
}

Sizes batch_of(const Contract& contract, const CaseRequest& request, const Sizes& sizes,
               BatchLimits limits) {
  const SizeArgument* width = width_argument(contract);
  if (width == nullptr) return sizes;
  double items = std::min({limits.cost / contract.cost(sizes),
                           limits.bytes / bytes_of_input(contract, sizes), double(limits.items)});
  if (contract.scratch_bytes)
    items =
        std::min(items, Budget(contract, request).scratch_limit() / contract.scratch_bytes(sizes));
  Sizes wide = sizes;
  wide[width->name] = std::max<std::uint64_t>(std::uint64_t(items), 1);
  return SizeSpace(contract, request.only).fit_one(wide, *width).value_or(sizes);
}

Case case_of(const Contract& contract, const Draw& draw, std::uint64_t first, std::uint64_t width) {
  Case drawn{.purpose = "fresh inputs of --for",
             .sizes = draw.sizes,
             .seed = draw.next + first,
             .fill = Fill::distinct};
  if (const SizeArgument* size = width_argument(contract)) drawn.sizes[size->name] = width;
  if (contract.searched != nullptr) {
    drawn.inputs["target"] = Bytes(32, 0xff);
    drawn.inputs["target"].back() = 0x7f;
  }
  return drawn;
}

std::string describe_item(const Contract& contract, Sizes sizes) {
  if (const SizeArgument* width = width_argument(contract)) sizes.erase(width->name);
  return describe(contract, sizes);
}

}  // namespace assay::volume
