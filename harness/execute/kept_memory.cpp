#include "harness/execute/kept_memory.h"

#include <algorithm>
#include <list>

namespace assay {

void KeptMemory::note(const Sizes& call, const std::vector<KeptAllocation>& kept) {
  std::map<std::uint64_t, Origin> now;
  for (const auto [serial, bytes] : kept) {
    if (!now.insert(made_for_.extract(serial)).inserted) now[serial] = {call, bytes};
  }
  made_for_ = std::move(now);
}

void KeptMemory::note_pass(std::size_t index) {
  if (index != 0 && !made_for_.empty())
    passes_.push_back({index, bytes(), may_have_room(cases_[index].sizes)});
}

// More items, or longer ones, need no less memory. A larger parameter may, as a lookup gap does.
bool KeptMemory::needs_as_much(const Sizes& call, const Sizes& earlier) const {
  return std::ranges::all_of(contract_.sizes(), [&](const SizeArgument* size) {
    const std::uint64_t now = call.at(size->name), then = earlier.at(size->name);
    return size->kind == SizeKind::parameter ? now == then || contract_.places_nonces(*size)
                                             : now >= then;
  });
}

bool KeptMemory::may_have_room(const Sizes& call) const {
  return std::ranges::any_of(
      made_for_, [&](const auto& entry) { return !needs_as_much(call, entry.second.call); });
}

std::vector<std::uint64_t> KeptMemory::bytes() const {
  std::vector<std::uint64_t> sizes;
  sizes.reserve(made_for_.size());
  for (const auto& [serial, origin] : made_for_) sizes.push_back(origin.bytes);
  std::ranges::sort(sizes);
  return sizes;
}

// The first are the cheapest. Several, since doubling gives just what is needed from 1 to 2.
std::vector<const KeptMemory::Pass*> KeptMemory::first_to_grow() const {
  constexpr std::size_t kMost = 4;
  std::vector<const Pass*> grown;
  for (std::size_t i = 1; i < passes_.size() && grown.size() < kMost; ++i) {
    if (!passes_[i].may_have_had_room && passes_[i].bytes != passes_[i - 1].bytes)
      grown.push_back(&passes_[i]);
  }
  return grown;
}

void KeptMemory::call_again(const CallAgain& call) const {
  // Memory that grows ahead of the need, as a vector's does, has room after any earlier call.
  bool grows_ahead = false;
  for (const Pass* pass : first_to_grow()) {
    if (!call(pass->index, true)) return;
    grows_ahead |= bytes() != pass->bytes;
  }
  std::list<std::size_t> waiting;
  for (const Pass& pass : passes_) {
    if (grows_ahead || pass.may_have_had_room) waiting.push_back(pass.index);
  }
  // A load is slow on a GPU, so each serves as many cases as can follow one another.
  for (bool can_follow = false; !waiting.empty(); can_follow = !grows_ahead) {
    auto next = std::ranges::find_if(waiting, [&](std::size_t index) {
      return can_follow && !may_have_room(cases_[index].sizes);
    });
    const bool reloads = next == waiting.end();
    if (reloads) next = waiting.begin();
    if (!call(*next, reloads)) return;
    waiting.erase(next);
  }
}

}  // namespace assay
