#include "harness/contracts/cases/candidates.h"

namespace assay {

std::vector<const SizeArgument*> Candidates::sizes_of(SizeKind kind) const {
  std::vector<const SizeArgument*> sizes = contract_.sizes();
  std::erase_if(sizes, [&](const SizeArgument* size) {
    return size->kind != kind || contract_.places_nonces(*size);
  });
  return sizes;
}

Sizes Candidates::completed(Sizes sizes) {
  if (contract_.searched != nullptr) {
    sizes.try_emplace("first_nonce", random_.next() >> 32);
    sizes.try_emplace("swap_nonce", candidates_.size() % 2);
  }
  for (const SizeArgument* size : contract_.sizes()) sizes.try_emplace(size->name, size->usual);
  return sizes;
}

Sizes Candidates::default_parameters() const {
  Sizes sizes;
  for (const SizeArgument* size : sizes_of(SizeKind::parameter))
    sizes[size->name] = size->default_value.value_or(size->usual);
  return sizes;
}

void Candidates::add(CaseSpec spec) {
  if (depth_ < spec.priority.wanted) return;
  std::optional<Sizes> sizes = space_.fit(completed(std::move(spec.sizes)), spec.focus);
  if (!sizes) return;
  const bool forced = spec.priority.forced && depth_ >= *spec.priority.forced;
  if (!spec.finish) {
    Sizes key = *sizes;
    for (const SizeArgument* size : contract_.sizes()) {
      if (contract_.places_nonces(*size)) key.erase(size->name);
    }
    const auto [earlier, is_new] =
        seen_.try_emplace({key, spec.fill, spec.sample_blocks}, candidates_.size());
    if (!is_new) {
      candidates_[earlier->second].forced |= forced;
      return;
    }
  }
  candidates_.push_back({.test_case = {.purpose = describe(spec.purpose),
                                       .sizes = std::move(*sizes),
                                       .seed = random_.next(),
                                       .fill = spec.fill,
                                       .sample_blocks = spec.sample_blocks},
                         .fault = spec.purpose.fault,
                         .forced = forced,
                         .finish = std::move(spec.finish)});
}

}  // namespace assay
