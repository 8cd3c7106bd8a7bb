#include "harness/symbolic/memory.h"

#include <fmt/core.h>

#include <utility>

namespace assay::symbolic {

Address Memory::allocate(Region region) {
  constexpr std::uint64_t kGap = 1 << 30;
  const Address begin = next_ + kGap;
  next_ = round_up(begin + region.size, kGap);
  add(begin, std::move(region));
  return begin;
}

void Memory::add(Address begin, Region region) {
  if (regions_.contains(begin)) release(begin);
  regions_[begin] = std::move(region);
}

void Memory::release(Address begin) {
  drop_pages(regions_.at(begin));
  regions_.erase(begin);
}

void Memory::drop_pages(Region& region) {
  for (const Address start : region.pages) {
    for (const auto& stamps : pages_.at(start).stamps) bytes_ -= stamps ? sizeof(*stamps) : 0;
    bytes_ -= sizeof(Page);
    pages_.erase(start);
  }
  region.pages.clear();
  ++table_version_;
}

void Memory::charge(std::size_t bytes) {
  constexpr std::uint64_t kMostBytes = 1 << 30;
  if ((bytes_ += bytes) > kMostBytes) throw OutOfBudget("the code touches too much memory");
}

std::string Memory::describe(Address address) const {
  const auto& [begin, region] = *std::prev(regions_.upper_bound(address));
  return fmt::format("{}+{}", region.name, address - begin);
}

Memory::Page& Memory::add_page(Address address) {
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) throw Refusal("an access is out of bounds");
  auto& [begin, region] = *std::prev(after);
  if (address - begin >= region.size) throw Refusal("an access is out of bounds");
  if (region.is_on_host) throw Refusal("a kernel uses memory that the host shares: " + region.name);
  charge(sizeof(Page));
  Page& added = pages_[region.pages.emplace_back(address - address % kPageBytes)];
  added.region = &region;
  added.end = begin + region.size;
  added.cells.fill(region.blank);
  return added;
}

Memory::Page& Memory::page(Address address, std::size_t bytes) {
  const auto found = pages_.find(address - address % kPageBytes);
  Page& held = found != pages_.end() ? found->second : add_page(address);
  if (address + bytes > held.end) throw Refusal("an access is out of bounds");
  return held;
}

Memory::Page& Memory::page_to_write(Address address, std::size_t bytes) {
  Page& held = page(address, bytes);
  if (held.region->is_read_only)
    throw Refusal(fmt::format("the code writes to {}, which is not its own", held.region->name));
  if (std::exchange(held.is_in_table, false)) ++table_version_;
  return held;
}

void Memory::fill(Address begin, std::uint64_t size, Cell cell) {
  const auto whole = regions_.find(begin);
  if (whole != regions_.end() && whole->second.size == size && !whole->second.is_read_only) {
    drop_pages(whole->second);
    whole->second.blank = cell;
    return;
  }
  for (std::uint64_t i = 0; i < size; ++i) set(begin + i, cell);
}

Stamp& Memory::stamp(Page& page, Use use, Address address) {
  auto& stamps = page.stamps[static_cast<std::size_t>(use)];
  if (!stamps) {
    charge(sizeof(*stamps));
    stamps = std::make_unique<std::array<Stamp, kPageBytes>>();
  }
  return (*stamps)[address % kPageBytes];
}

}  // namespace assay::symbolic
