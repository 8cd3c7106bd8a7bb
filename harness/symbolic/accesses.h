#pragma once

#include <functional>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "harness/symbolic/machine.h"
#include "harness/symbolic/thread.h"
#include "harness/terms/choices.h"

namespace assay::symbolic {

// The loads, stores and atomics of one launch. An address that depends on a few bits of data
// chooses among its cells.
class Accesses {
 public:
  Accesses(Machine& machine, bool wants_footprint)
      : machine_(machine), wants_footprint_(wants_footprint) {}

  // `in` has the op's operands, and `out` room for its results. These throw Refusal.
  void load(Path& path, const Op& op, const Value& address, std::span<Value> out);
  void store(Path& path, const Op& op, std::span<const Value> in);
  Value update(Path& path, const Op& op, std::span<Value> in);
  void fetch_texel(Path& path, const Op& op, std::span<const Value> in, std::span<Value> out);

  // All that any input can touch.
  Footprint footprint();

 private:
  // Where an access goes: addresses[index]. 0 stands for an index that never occurs.
  struct Targets {
    Value index;
    std::vector<Address> addresses;
  };

  Targets targets_of(const Op& op, const Value& address);
  void for_each_target(Path& path, const Targets& targets, std::size_t bytes,
                       const std::function<void(std::size_t place)>& visit);
  Value read_chosen(Path& path, const Op& op, Targets targets, std::size_t element);

  Value peek(Path& path, Address address, std::size_t bytes);
  Value read(Path& path, const Op& op, Address address, std::size_t bytes);
  void write(Path& path, Address address, const Value& value, const Value& happens);
  Value update_at(Path& path, const Op& op, Address address, std::span<Value> in,
                  const Value& happens);
  void note(std::vector<AddressRange>& ranges, Address address, std::size_t bytes) const;

  Machine& machine_;
  const bool wants_footprint_;
  Footprint footprint_;
  std::map<terms::Term, terms::Choices> choices_;
  // By thread, time, width and addresses. A scratchpad is read far more often than it changes.
  std::map<std::tuple<unsigned, std::uint32_t, unsigned, std::vector<Address>>, terms::Term>
      tables_;
  std::uint64_t table_version_ = 0;
};

// Bytes of a frame on the path's stack. Throws Refusal.
std::span<Cell> local_cells(Path& path, std::uint32_t address, std::size_t bytes);

}  // namespace assay::symbolic
