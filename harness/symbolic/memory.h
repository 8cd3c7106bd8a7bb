#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "harness/symbolic/cells.h"
#include "harness/symbolic/ordering.h"

namespace assay::symbolic {

// A run needs more than it is allowed, whichever path it is on. The message is a clause.
struct OutOfBudget : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// All memory but the threads' own. Only the pages that are touched take room.
class Memory {
 public:
  static constexpr std::size_t kPageBytes = 64;

  struct Region {
    std::string name;
    std::uint64_t size = 0;
    bool is_read_only = false;
    bool is_on_host = false;
    Cell blank;                  // what untouched pages hold
    std::vector<Address> pages;  // the others
  };

  enum class Use : std::uint8_t { read, write, earlier_write, reduction };

  struct Page {
    Region* region = nullptr;
    Address end = 0;  // of the region
    bool is_in_table = false;
    std::array<Cell, kPageBytes> cells;
    std::array<std::unique_ptr<std::array<Stamp, kPageBytes>>, 4> stamps;  // by Use

    std::span<Cell> at(Address address, std::size_t bytes) {
      return std::span(cells).subspan(address % kPageBytes, bytes);
    }
  };

  // Far from any other region.
  Address allocate(Region region);
  void add(Address begin, Region region);
  void release(Address begin);
  Region& region_at(Address begin) { return regions_.at(begin); }
  std::string describe(Address address) const;

  // These throw Refusal unless one region holds the bytes, which lie in one page.
  Page& page(Address address, std::size_t bytes = 1);
  Page& page_to_write(Address address, std::size_t bytes = 1);
  Cell get(Address address) { return page(address).at(address, 1)[0]; }
  void set(Address address, Cell cell) { page_to_write(address).at(address, 1)[0] = cell; }
  void fill(Address begin, std::uint64_t size, Cell cell);
  Stamp& stamp(Page& page, Use use, Address address);

  // Changes when a page that `is_in_table` does.
  std::uint64_t table_version() const { return table_version_; }

 private:
  Page& add_page(Address address);
  void drop_pages(Region& region);
  void charge(std::size_t bytes);

  std::map<Address, Region> regions_;
  std::unordered_map<Address, Page> pages_;
  Address next_ = kFirstGlobal;
  std::uint64_t bytes_ = 0, table_version_ = 0;
};

}  // namespace assay::symbolic
