#include "harness/symbolic/conflicts.h"

#include <fmt/core.h>

namespace assay::symbolic {

using Use = Memory::Use;

const Stamp& Conflicts::seen(Use use, Address address) const {
  static constexpr Stamp kNever;
  const auto& stamps = page.stamps[static_cast<std::size_t>(use)];
  return stamps ? (*stamps)[address % Memory::kPageBytes] : kNever;
}

void Conflicts::require_over(Use use, Address address) const {
  if (ordering.precedes(seen(use, address), thread)) return;
  throw Refusal(
      fmt::format("two threads can use {} with no barrier between them, so the order of "
                  "threads may matter",
                  memory.describe(address)));
}

void Conflicts::read(Address address, std::size_t bytes, bool is_read_only) const {
  for (Address at = address; at < address + bytes; ++at) {
    for (const Use use : {Use::write, Use::reduction}) {
      if (!ordering.is_of_this_launch(seen(use, at))) continue;
      require_over(use, at);
      if (!is_read_only) continue;
      throw Refusal(fmt::format("a read-only load can read {}, which the same launch writes",
                                memory.describe(at)));
    }
    ordering.add_access(memory.stamp(page, Use::read, at), thread);
  }
}

void Conflicts::write(Address address, std::size_t bytes, std::span<const Cell> cells) const {
  const std::uint16_t kind = cells.empty() ? Stamp::kLikeNoOther : Stamp::kPlainStore;
  for (Address at = address; at < address + bytes; ++at) {
    require_over(Use::read, at);
    require_over(Use::reduction, at);
    Stamp& last = memory.stamp(page, Use::write, at);
    // Any number of threads may store the same value.
    if (!cells.empty() && last.kind == kind && cells[at - address] == page.at(at, 1)[0]) {
      require_over(Use::earlier_write, at);
    } else {
      require_over(Use::write, at);
      if (ordering.is_of_this_launch(last)) memory.stamp(page, Use::earlier_write, at) = last;
      last = {};
    }
    ordering.add_access(last, thread, kind);
  }
}

void Conflicts::reduce(Address address, std::size_t bytes, std::uint16_t reduction) const {
  for (Address at = address; at < address + bytes; ++at) {
    require_over(Use::read, at);
    require_over(Use::write, at);
    if (seen(Use::reduction, at).kind != reduction) require_over(Use::reduction, at);
    ordering.add_access(memory.stamp(page, Use::reduction, at), thread, reduction);
  }
}

}  // namespace assay::symbolic
