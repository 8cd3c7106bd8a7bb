#include "harness/runtime/host_watch.h"

#include <sys/mman.h>

#include <algorithm>

namespace assay::runtime {
namespace {

constexpr int kOpen = PROT_READ | PROT_WRITE;

AddressRange pages_of(AddressRange range) {
  const std::uint64_t page = page_bytes();
  return {range.begin / page * page, (range.end + page - 1) / page * page};
}

void set_protection(AddressRange pages, int protection) {
  mprotect(pointer_to(pages.begin), pages.end - pages.begin, protection);
}

// Registered memory shares its pages with the heap or the stack, so it is left alone.
bool has_own_pages(const Allocation* allocation) {
  return allocation != nullptr &&
         (allocation->place == Place::pinned || allocation->place == Place::managed);
}

}  // namespace

void HostWatch::protect(const std::vector<AddressRange>& ranges, int protection) {
  for (const AddressRange range : ranges) {
    if (!has_own_pages(memory_.live_at(range.begin))) continue;
    const AddressRange pages = pages_of(range);
    Guarded* last = guarded_.empty() ? nullptr : &guarded_.back();
    if (last != nullptr && last->protection == protection && pages.begin >= last->pages.begin &&
        pages.begin <= last->pages.end) {
      last->pages.end = std::max(last->pages.end, pages.end);
    } else {
      guarded_.push_back({pages, protection});
    }
  }
}

void HostWatch::arm() {
  const auto& live = memory_.live();
  if (std::none_of(live.begin(), live.end(),
                   [](const auto& entry) { return has_own_pages(&entry.second); }))
    return;
  const std::vector<const Work*> pending = streams_.order().pending();
  for (const Work* work : pending) protect(work->footprint.read, PROT_READ);
  for (const Work* work : pending) {
    protect(work->footprint.written, PROT_NONE);
    protect(work->footprint.updated, PROT_NONE);
  }
  for (const Guarded& guarded : guarded_) set_protection(guarded.pages, guarded.protection);
}

void HostWatch::lift() {
  for (const Guarded& guarded : guarded_) set_protection(guarded.pages, kOpen);
  guarded_.clear();
}

// A fault does not say whether it was a read. So a closed page opens for reading first, and a
// fault on a page that can be read is a write.
bool HostWatch::handle_fault(Address address, const std::string& line) {
  const auto guard = std::find_if(guarded_.rbegin(), guarded_.rend(), [&](const Guarded& guarded) {
    return address >= guarded.pages.begin && address < guarded.pages.end;
  });
  // Another thread may have lifted the guard since the fault.
  if (guard == guarded_.rend() || guard->protection == kOpen)
    return has_own_pages(memory_.live_at(address));

  const bool is_write = guard->protection == PROT_READ;
  Footprint access;
  (is_write ? access.written : access.read) = {{address, address + 1}};
  const std::optional<Conflict> conflict = streams_.order().host_conflict(access);
  if (conflict) {
    streams_.report(
        *conflict, "the host", line,
        "The host has not waited for that work. Synchronize with its stream or an event first.");
  }
  const Guarded eased{conflict ? guard->pages : pages_of({address, address + 1}),
                      is_write || conflict ? kOpen : PROT_READ};
  set_protection(eased.pages, eased.protection);
  guarded_.push_back(eased);
  return true;
}

}  // namespace assay::runtime
